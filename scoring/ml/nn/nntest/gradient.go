// Package nntest checks a network's gradients numerically.
package nntest

import (
	"math"
	"slices"
	"testing"

	"malrisk/scoring/ml/nn"
)

// CheckGradients compares every weight's gradient with a central difference of the loss. The
// network must be small, and must give the same loss each time (no dropout).
func CheckGradients(t testing.TB, learner nn.Learner, examples []int) {
	t.Helper()
	params := learner.Params()
	for _, param := range params {
		param.Grad = nn.NewMatrix(param.Rows, param.Cols)
	}
	learner.Backprop(examples)
	var gradients [][]float32
	for _, param := range params {
		gradients = append(gradients, slices.Clone(param.Grad.Data))
	}
	loss := func() float64 { return learner.Backprop(examples) }
	for p, gradient := range gradients {
		if !slices.ContainsFunc(gradient, func(g float32) bool { return g != 0 }) {
			t.Errorf("parameter %d has no gradient, so nothing was checked", p)
		}
		for i, got := range gradient {
			if want, ok := agrees(float64(got), &params[p].Data[i], loss); !ok {
				t.Errorf("parameter %d, weight %d: gradient %g, numerically %g", p, i, got, want)
				break
			}
		}
	}
}

// agrees tries several steps: a long one may cross a kink, and a short one drowns in float32 rounding.
func agrees(gradient float64, weight *float32, loss func() float64) (slope float64, ok bool) {
	original := *weight
	defer func() { *weight = original }()
	for _, step := range []float32{1e-2, 2e-3, 4e-4} {
		*weight = original + step
		above := loss()
		*weight = original - step
		slope = (above - loss()) / float64(2*step)
		if math.Abs(slope-gradient) <= 5e-4+0.01*math.Abs(slope) {
			return slope, true
		}
	}
	return slope, false
}
