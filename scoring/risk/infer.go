package risk

import (
	"slices"

	"gonum.org/v1/gonum/floats"
)

const (
	// Inference fades as more is observed, and ends when that is fadeOut times the inferred share.
	fadeOut          = 1.4
	maxInferredShare = 0.6
)

// infer raises the evidence of identified malware that kept quiet, as most ransomware does in a
// sandbox. The credit goes to the heaviest activities, and observing more never lowers the total.
func (p *Profile) infer(observed, weights []float64, certainty float64) []float64 {
	total := floats.Sum(weights)
	owed := total*p.InferredShare*certainty - floats.Dot(observed, weights)/fadeOut
	if owed <= 0 {
		return observed
	}
	credited := slices.Clone(observed)
	heaviestLast := make([]int, len(weights))
	floats.ArgsortStable(slices.Clone(weights), heaviestLast)
	for _, i := range slices.Backward(heaviestLast) {
		// The ceiling is the discount: inferred activity never looks like certain activity.
		const ceiling = 0.7
		raise := min(max(0, ceiling-observed[i]), owed/weights[i])
		credited[i] += raise
		if owed -= raise * weights[i]; owed < 1e-12 {
			break
		}
	}
	return credited
}
