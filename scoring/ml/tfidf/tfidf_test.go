package tfidf

import (
	"maps"
	"math"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
)

func TestWeightsAndLimits(t *testing.T) {
	first := maps.All(map[uint64]float32{7: Sublinear(1), 8: Sublinear(10), 9: 1})
	documents := []Document{first, maps.All(map[uint64]float32{7: 1, 8: 1}), maps.All(map[uint64]float32{7: 1})}
	vocabulary := Fit(documents, 2, 10)
	want := []float32{1, float32((1 + math.Ln10) * (1 + math.Log(4./3)))}
	if diff := cmp.Diff(want, vocabulary.Transform(first).Dense(vocabulary.Len()), cmpopts.EquateApprox(1e-6, 0)); diff != "" {
		t.Error(diff)
	}
	if diff := cmp.Diff(want[1:], vocabulary.Keep([]int{1}).Transform(first).Dense(1), cmpopts.EquateApprox(1e-6, 0)); diff != "" {
		t.Error(diff)
	}
	if commonest := Fit(documents, 1, 1); commonest.Len() != 1 || commonest.Terms[0] != 7 {
		t.Errorf("kept %v", commonest.Terms)
	}
}
