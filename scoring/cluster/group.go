package cluster

import (
	"hash/maphash"
	"slices"

	"malrisk/scoring/ml/dbscan"
)

// point stands for the items, by their places, that have the same value.
type point[T any] struct {
	value T
	items []int
}

// distinctPoints merges items whose values have the same elements, and leaves out those with none.
func distinctPoints[T any, E comparable](items []int, values []T, elements func(T) []E) (points []point[T]) {
	seed, byHash := maphash.MakeSeed(), make(map[uint64][]int, len(items))
	for i, value := range values {
		own, hash := elements(value), uint64(0)
		if len(own) == 0 {
			continue
		}
		for _, element := range own {
			hash = 31*hash + maphash.Comparable(seed, element)
		}
		alike := byHash[hash]
		if j := slices.IndexFunc(alike, func(p int) bool { return slices.Equal(elements(points[p].value), own) }); j >= 0 {
			points[alike[j]].items = append(points[alike[j]].items, items[i])
		} else {
			byHash[hash], points = append(alike, len(points)), append(points, point[T]{value, []int{items[i]}})
		}
	}
	return points
}

func weightsOf[T any](points []point[T]) []float64 {
	weights := make([]float64, len(points))
	for i := range points {
		weights[i] = float64(len(points[i].items))
	}
	return weights
}

// group is a cluster before it has a name. Its first member is the medoid.
type group struct {
	members []member
	// symbols or exemplars are what later samples are compared with.
	symbols   []Symbol
	exemplars [][]string
}

type member struct {
	item     int
	distance float64
	role     dbscan.Role
}

func (g *group) add(items []int, distance float64, role dbscan.Role) {
	for _, item := range items {
		g.members = append(g.members, member{item, distance, role})
	}
}
