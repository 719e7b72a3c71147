package svm

import (
	"math"
	"math/rand/v2"
	"testing"

	"malrisk/scoring/ml/metrics"
	"malrisk/scoring/ml/sparse"
)

func TestReachesTheKnownOptimum(t *testing.T) {
	// For the points 1 and -1, w²/2 + 2(1-w)² is least at w = 0.8.
	rows := []sparse.Row{{Index: []int32{0}, Value: []float32{1}}, {Index: []int32{0}, Value: []float32{-1}}}
	scores := Train(sparse.Set{Rows: rows, Labels: []int{0, 1}, Columns: 1, Classes: 2}, 1).Scores(rows[0])
	if math.Abs(float64(scores[0])-0.8) > 1e-3 || scores[1] != -scores[0] {
		t.Errorf("scores %v", scores)
	}
}

func TestSeparatesSeveralClasses(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	set := sparse.Set{Columns: 30, Classes: 5} // the last class has no rows
	for i := range 400 {
		row := sparse.Row{Index: []int32{int32(i % 4), 4 + random.Int32N(26)}, Value: []float32{0.3, 0.9}}
		set.Rows, set.Labels = append(set.Rows, row), append(set.Labels, i%4)
	}
	model := Train(set, 1)
	if !model.Is(30, 5) || model.Is(31, 5) || model.Is(30, 2) {
		t.Error("wrong shape")
	}
	for i, row := range set.Rows {
		if scores := model.Scores(row); metrics.Best(scores) != set.Labels[i] {
			t.Fatalf("row %d scores %v", i, scores)
		}
	}
}
