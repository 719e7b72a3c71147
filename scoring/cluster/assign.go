package cluster

import (
	"cmp"
	"slices"
)

// gauge visits references, by their places and in no fixed order, with their distances to an item.
// Those at limit or farther may be left out, or given limit as their distance.
type gauge func(item *Item, limit float64, visit func(reference int, distance float64))

func (m *Model) gauge(references []Item) gauge {
	if m.By == Network {
		return m.networkGauge(references)
	}
	return m.behaviorGauge(references)
}

// Assigner places new samples in a model's clusters. It is safe for concurrent use.
type Assigner struct {
	model *Model
	gauge gauge
	// owners has the place of each reference's cluster.
	owners []int
}

// Assigner prepares the model for many calls of Assign.
func (m *Model) Assigner() *Assigner {
	a := &Assigner{model: m}
	var references []Item
	for place := range m.Clusters {
		for _, reference := range m.Clusters[place].references() {
			references, a.owners = append(references, reference), append(a.owners, place)
		}
	}
	a.gauge = m.gauge(references)
	return a
}

// references are what samples are compared with, the medoid first.
func (c *Cluster) references() []Item {
	references := make([]Item, max(1, len(c.Exemplars)))
	references[0].Symbols = c.Symbols
	for i, exemplar := range c.Exemplars {
		references[i].Indicators = exemplar
	}
	return references
}

// Assign places an item in the nearest cluster, or marks it novel when none is near.
func (a *Assigner) Assign(item Item) Assignment {
	place, distance := a.nearest(&item)
	if place < 0 {
		return Assignment{Novel: a.model.unplaced(&item).Novel}
	}
	return a.model.Clusters[place].assignment(distance)
}

// nearest returns the place of the nearest cluster, the first on a tie, or -1 when none is near.
func (a *Assigner) nearest(item *Item) (place int, least float64) {
	place, least = -1, 1
	a.gauge(item, a.model.Settings.Radius, func(reference int, distance float64) {
		if owner := a.owners[reference]; distance < least || distance == least && owner < place {
			place, least = owner, distance
		}
	})
	if m := a.model; m.By == Network && least > m.Settings.Eps || m.By == Behavior && least >= m.Settings.Radius {
		return -1, least
	}
	return place, least
}

// Neighbor is an item and its distance from another.
type Neighbor struct {
	Item
	Distance float64
}

// Neighbors returns up to count items nearest to query, nearest first, one for each subject other
// than the query's. Items that have nothing in common with it are left out.
func Neighbors(by By, query Item, items []Item, settings Settings, count int) ([]Neighbor, error) {
	others := slices.DeleteFunc(slices.Clone(items), func(item Item) bool { return item.Subject == query.Subject })
	m, _, err := survey(by, append(others, query), settings)
	if err != nil {
		return nil, err
	}
	var neighbors []Neighbor
	m.gauge(others)(&query, 1, func(i int, distance float64) {
		if distance < 1 {
			neighbors = append(neighbors, Neighbor{others[i], distance})
		}
	})
	slices.SortFunc(neighbors, func(a, b Neighbor) int {
		return cmp.Or(cmp.Compare(a.Distance, b.Distance), cmp.Compare(a.Subject, b.Subject), cmp.Compare(a.ID, b.ID))
	})
	seen := map[string]bool{}
	return slices.DeleteFunc(neighbors, func(n Neighbor) bool {
		if seen[n.Subject] || len(seen) >= count {
			return true
		}
		seen[n.Subject] = true
		return false
	}), nil
}
