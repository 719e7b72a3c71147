package dbscan

import (
	"math"
	"slices"
	"testing"

	"pgregory.net/rapid"
)

func referenceDistance(a, b []int32) float64 {
	inA, inB, union := map[int32]bool{}, map[int32]bool{}, map[int32]bool{}
	for _, element := range a {
		inA[element], union[element] = true, true
	}
	for _, element := range b {
		inB[element], union[element] = true, true
	}
	if len(union) == 0 {
		return 1
	}
	return float64(2*len(union)-len(inA)-len(inB)) / float64(len(union))
}

func TestPublishedSimilarity(t *testing.T) {
	if got := 1 - Jaccard(4, 19, 12); math.Abs(got-0.148) > 0.0005 {
		t.Errorf("similarity %v, want 0.148", got)
	}
}

// reference returns each point's core neighbours, and for core points the lowest core point that
// they reach, by comparing all pairs.
func reference(sets [][]int32, weights []float64, eps float64, minPoints int) (coreNeighbors [][]int, lowest map[int]int) {
	coreNeighbors, lowest = make([][]int, len(sets)), map[int]int{}
	for a := range sets {
		var neighbors []int
		density := 0.0
		for b := range sets {
			if referenceDistance(sets[a], sets[b]) <= eps {
				neighbors, density = append(neighbors, b), density+weights[b]
			}
		}
		if density >= float64(minPoints) {
			lowest[a] = a
			for _, b := range neighbors {
				coreNeighbors[b] = append(coreNeighbors[b], a)
			}
		}
	}
	for range sets {
		for a := range lowest {
			for _, b := range coreNeighbors[a] {
				lowest[a] = min(lowest[a], lowest[b])
			}
		}
	}
	return coreNeighbors, lowest
}

func TestClusterEqualsTheReference(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		sets := rapid.SliceOfN(rapid.SliceOfNDistinct(rapid.Int32Range(0, 14), 0, 10, rapid.ID), 0, 40).Draw(t, "sets")
		for _, set := range sets {
			slices.Sort(set)
		}
		weights := rapid.SliceOfN(rapid.SampledFrom([]float64{1, 2}), len(sets), len(sets)).Draw(t, "weights")
		eps := rapid.SampledFrom([]float64{0.5, 0, 0.1, 0.2, 0.3, 1.0 / 3, 0.6, 0.7, 0.99}).Draw(t, "eps")
		minPoints := rapid.IntRange(1, 6).Draw(t, "minPoints")
		points := Cluster(sets, weights, eps, minPoints)
		coreNeighbors, lowest := reference(sets, weights, eps, minPoints)
		for a, point := range points {
			if _, core := lowest[a]; core != (point.Role == Core) || (len(coreNeighbors[a]) == 0) != (point == Point{-1, Noise}) {
				t.Fatalf("set %d is %v", a, point)
			}
			joined := slices.ContainsFunc(coreNeighbors[a], func(b int) bool { return points[b].Cluster == point.Cluster })
			if point.Role == Border && !joined {
				t.Fatalf("set %d is %v, with core neighbours %v", a, point, coreNeighbors[a])
			}
			for b := range lowest {
				if Distance(sets[a], sets[b]) != referenceDistance(sets[a], sets[b]) ||
					point.Role == Core && (point.Cluster == points[b].Cluster) != (lowest[a] == lowest[b]) {
					t.Fatalf("sets %d and %d are %v and %v", a, b, point, points[b])
				}
			}
		}
	})
}
