package scoring

import (
	"math"
	"slices"
	"testing"
)

func TestHintsSaturateBelowRealEvidence(t *testing.T) {
	hint, strong := Hit{Strength: 0.1, Hint: true}, Hit{Strength: 0.5}
	for want, hits := range map[float64][]Hit{
		0: nil, 0.1: {hint}, HintCeiling: slices.Repeat([]Hit{hint}, 100), 0.55: {strong, hint}, 0.75: {strong, strong},
	} {
		if got := Strength(hits); math.Abs(got-want) > 1e-9 {
			t.Errorf("%d hits: got %g, want %g", len(hits), got, want)
		}
	}
}
