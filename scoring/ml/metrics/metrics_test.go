package metrics

import (
	"math"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
)

func TestConfusion(t *testing.T) {
	confusion := NewConfusion(4) // class 2 is never predicted and class 3 never occurs
	for _, pair := range [][2]int{{0, 0}, {0, 0}, {0, 1}, {1, 1}, {2, 0}, {2, 1}} {
		confusion.Add(pair[0], pair[1])
	}
	got := []any{confusion.Accuracy(), confusion.Class(1), confusion.Macro(), NewConfusion(2).Macro()}
	want := []any{0.5, Quality{1. / 3, 1, 0.5}, Quality{1. / 3, 5. / 9, 7. / 18}, Quality{}}
	if diff := cmp.Diff(want, got, cmpopts.EquateApprox(0, 1e-12)); diff != "" {
		t.Error(diff)
	}
}

func TestAUCCountsTiesAsHalf(t *testing.T) {
	curve, err := NewROC([]float64{0.8, 0.1, 0.4, 0.4}, []bool{true, false, true, false})
	if err != nil || math.Abs(curve.AUC()-0.875) > 1e-12 {
		t.Errorf("curve %v, error %v", curve, err)
	}
}

func TestROCRefusesWhatHasNoCurve(t *testing.T) {
	if _, err := NewROC([]float64{1, 2}, []bool{true, true}); err == nil {
		t.Error("one class was accepted")
	}
	if _, err := NewROC([]float64{1, math.NaN()}, []bool{true, false}); err == nil {
		t.Error("NaN was accepted")
	}
}
