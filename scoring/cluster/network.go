package cluster

import (
	"slices"

	"malrisk/scoring/ml/dbscan"
	"malrisk/scoring/ml/kmedoids"
	"malrisk/scoring/ml/parallel"
)

// groupByNetwork runs DBSCAN over the distinct sets of indicators.
func (m *Model) groupByNetwork(items []Item) []group {
	order := canonical(items)
	sets := parallel.Map(order, func(i int) []string { return m.Linking(items[i].Indicators) })
	points := fold(order, sets, func(set []string) []string { return set })
	sets = parallel.Map(points, func(p point[[]string]) []string { return p.value })
	space := kmedoids.Space{Weights: weightsOf(points), Lower: func(from int, to []int, distances []float32) {
		for i, place := range to {
			distances[i] = min(distances[i], float32(dbscan.Distance(sets[from], sets[place])))
		}
	}}
	outcomes := dbscan.Cluster(sets, space.Weights, m.Settings.Eps, m.Settings.MinPoints)
	return parallel.Map(membersOf(outcomes), func(places []int) (g group) {
		cores := slices.DeleteFunc(slices.Clone(places), func(place int) bool { return outcomes[place].Role != dbscan.Core })
		medoid := space.Centre(cores)
		places[slices.Index(places, medoid)], places[0] = places[0], medoid
		for _, place := range places {
			g.add(points[place].items, dbscan.Distance(sets[medoid], sets[place]), outcomes[place].Role)
			if outcomes[place].Role == dbscan.Core {
				g.offerExemplar(sets[place], m.Settings.Eps)
			}
		}
		return g
	})
}

func membersOf(outcomes []dbscan.Point) (clusters [][]int) {
	for place, outcome := range outcomes {
		if outcome.Cluster == len(clusters) {
			clusters = append(clusters, nil)
		}
		if outcome.Role != dbscan.Noise {
			clusters[outcome.Cluster] = append(clusters[outcome.Cluster], place)
		}
	}
	return clusters
}

// offerExemplar keeps a few core points that are not each other's neighbours, since a cluster may
// stretch far from its medoid.
func (g *group) offerExemplar(set []string, eps float64) {
	const maxExemplars = 8
	near := func(kept []string) bool { return dbscan.Distance(kept, set) <= eps }
	if len(g.exemplars) < maxExemplars && !slices.ContainsFunc(g.exemplars, near) {
		g.exemplars = append(g.exemplars, set)
	}
}

// Linking returns those of an item's indicators that are not widespread.
func (m *Model) Linking(indicators []string) []string {
	widespread := func(text string) bool {
		_, found := slices.BinarySearch(m.Widespread, text)
		return found
	}
	if !slices.ContainsFunc(indicators, widespread) {
		return indicators
	}
	return slices.DeleteFunc(slices.Clone(indicators), widespread)
}

// networkGauge finds the references that share an indicator through an inverted index.
func (m *Model) networkGauge(references []Item) gauge {
	holders, sizes := map[string][]int{}, make([]int, len(references))
	for i := range references {
		for _, text := range m.Linking(references[i].Indicators) {
			holders[text] = append(holders[text], i)
			sizes[i]++
		}
	}
	return func(item *Item, visit func(int, float64)) {
		set, shared := m.Linking(item.Indicators), map[int]int{}
		for _, text := range set {
			for _, holder := range holders[text] {
				shared[holder]++
			}
		}
		for holder, count := range shared {
			visit(holder, dbscan.Jaccard(count, len(set), sizes[holder]))
		}
	}
}
