package cluster

import (
	"cmp"
	"slices"
)

// Neighbor is an item and its distance from another.
type Neighbor struct {
	Item
	Distance float64
}

// Neighbors returns up to count items nearest to query, nearest first, one for each subject other
// than the query's. Items that have nothing in common with it are left out.
func Neighbors(by By, query Item, items []Item, settings Settings, count int) ([]Neighbor, error) {
	others := slices.DeleteFunc(slices.Clone(items), func(item Item) bool { return item.Subject == query.Subject })
	m, _, err := newModel(by, append(others, query), settings)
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
