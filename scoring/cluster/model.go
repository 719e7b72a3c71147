// Package cluster groups samples by what they did or by whom they contacted.
package cluster

import (
	"cmp"
	"slices"
	"time"

	"malrisk/scoring/ml/dbscan"
	"malrisk/scoring/ml/parallel"
)

// Model is one period's clusters, with what it takes to place later samples. It is stored as JSON.
type Model struct {
	By       By       `json:"by"`
	Settings Settings `json:"settings"`
	// Clusters are the largest first.
	Clusters    []Cluster   `json:"clusters"`
	Frequencies Frequencies `json:"frequencies,omitzero"`
	// Widespread are the indicators that link nothing in this period, sorted.
	Widespread []string `json:"widespread,omitempty"`
}

// Cluster is a group of samples.
type Cluster struct {
	ID string `json:"id"`
	// New says that it continues no cluster of the previous model.
	New bool `json:"new"`
	// Medoid is the subject of its most central sample.
	Medoid string `json:"medoid"`
	// Size is the number of distinct subjects.
	Size int `json:"size"`
	// Family is that of more than half of the labelled subjects, if there is one.
	Family string `json:"family,omitempty"`
	// FirstSeen is the earliest analysis in this cluster or in those that it continues.
	FirstSeen time.Time `json:"first_seen,omitzero"`
	// Symbols are the medoid's. Exemplars are the indicators of the medoid and a few other members.
	Symbols   []Symbol   `json:"symbols,omitempty"`
	Exemplars [][]string `json:"exemplars,omitempty"`
}

// Assignment is a sample's place. Cluster is empty when it has none.
type Assignment struct {
	Cluster, Medoid string
	// Family is what the cluster lends to a sample that has none.
	Family string
	// Distance is from the medoid or, for a sample assigned later by network, the nearest exemplar.
	Distance float64
	// Novel says that the sample showed something to compare, and it is like no cluster.
	Novel bool
	// Role is set by Build when it clusters by network.
	Role dbscan.Role
}

// Build clusters items, and returns the model and each item's place. Clusters that continue one of
// the previous model, which may be nil, keep its id. The order of the items changes nothing.
func Build(by By, items []Item, settings Settings, previous *Model) (*Model, []Assignment, error) {
	m, contacted, err := newModel(by, items, settings)
	if err != nil {
		return nil, nil, err
	}
	var groups []group
	if by == Network {
		groups = m.groupByNetwork(contacted)
	} else if groups, err = m.groupByBehavior(items); err != nil {
		return nil, nil, err
	}
	clusters := parallel.Map(groups, func(g group) Cluster { return g.describe(items) })
	if previous != nil && previous.By == by {
		inherit(clusters, groups, items, previous)
	}
	giveIDs(clusters, by, previous)
	assignments := make([]Assignment, len(items))
	for i, g := range groups {
		for _, member := range g.members {
			assignments[member.item] = clusters[i].assignment(member.distance)
			assignments[member.item].Role = member.role
		}
	}
	for i := range assignments {
		if assignments[i].Cluster == "" {
			assignments[i] = m.unplaced(&items[i])
		}
	}
	slices.SortFunc(clusters, func(a, b Cluster) int { return cmp.Or(b.Size-a.Size, cmp.Compare(a.ID, b.ID)) })
	m.Clusters = slices.Clone(clusters[:min(len(clusters), max(settings.MaxClusters, settings.K))])
	return m, assignments, nil
}

// newModel returns a model without clusters, which can measure distances among the items. By network
// it also returns the contacts that link them.
func newModel(by By, items []Item, settings Settings) (*Model, *contacts, error) {
	if err := cmp.Or(by.Validate(), settings.Validate()); err != nil {
		return nil, nil, err
	}
	m := &Model{By: by, Settings: settings}
	if by == Network {
		c := newContacts(items)
		m.Widespread = c.dropWidespread(settings.Costs)
		return m, c, nil
	}
	m.Frequencies = countSymbols(items)
	return m, nil, nil
}

func (g group) describe(items []Item) Cluster {
	members := make([]*Item, len(g.members))
	for i, member := range g.members {
		members[i] = &items[member.item]
	}
	families, size := familiesOf(members)
	return Cluster{
		New: true, Medoid: members[0].Subject, Size: size, Family: majority(families),
		FirstSeen: firstSeen(members), Symbols: g.symbols, Exemplars: g.exemplars,
	}
}

func (c *Cluster) assignment(distance float64) Assignment {
	return Assignment{Cluster: c.ID, Medoid: c.Medoid, Family: c.Family, Distance: distance}
}

func (m *Model) unplaced(item *Item) Assignment {
	if m.By == Network {
		return Assignment{Novel: len(m.Linking(item.Indicators)) > 0, Role: dbscan.Noise}
	}
	return Assignment{Novel: len(item.Symbols) > 0}
}
