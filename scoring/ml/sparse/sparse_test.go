package sparse

import (
	"slices"
	"testing"
)

func TestRowArithmetic(t *testing.T) {
	var row Row
	for _, index := range []int32{0, 2, 3, 5, 6} {
		row.Add(index, float32(index+1))
	}
	dense := row.Dense(7)
	if got := row.Dot(dense); got != 1+9+16+36+49 {
		t.Errorf("Dot = %v", got)
	}
	row.AddTo(dense, 2)
	if want := []float32{3, 0, 9, 12, 0, 18, 21}; !slices.Equal(dense, want) {
		t.Errorf("AddTo gives %v, want %v", dense, want)
	}
}
