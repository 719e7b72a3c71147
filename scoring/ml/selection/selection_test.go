package selection

import (
	"math/rand/v2"
	"slices"
	"testing"

	"malrisk/scoring/ml/folds"
	"malrisk/scoring/ml/sparse"
)

// selectFor marks each class by a column of its own, and follows those with columns of noise.
func selectFor(classes, noise int) Result {
	random := rand.New(rand.NewPCG(1, 1))
	set := sparse.Set{Columns: classes + noise, Classes: classes}
	var groups []int
	for i := range 300 {
		row := sparse.Row{Index: []int32{int32(i % classes)}, Value: []float32{1}}
		if noise > 0 {
			row.Add(int32(classes+random.IntN(noise)), 1)
		}
		set.Rows, set.Labels, groups = append(set.Rows, row), append(set.Labels, i%classes), append(groups, i)
	}
	return Progressive(set, folds.Split(set.Labels, groups, 3, 1), 1)
}

func TestDropsNoise(t *testing.T) {
	result := selectFor(3, 37)
	if len(result.Columns) > 20 || !slices.Equal(result.Columns[:3], []int{0, 1, 2}) || len(result.PerFold[0]) != len(result.Columns) {
		t.Errorf("%+v", result)
	}
}

func TestKeepsWhatQualityNeeds(t *testing.T) {
	result := selectFor(20, 0)
	if last := result.Curve[len(result.Curve)-1]; len(result.Columns) != 20 || last.ForestAccuracy > 0.6 {
		t.Errorf("%+v", result)
	}
}
