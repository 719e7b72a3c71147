package ahp

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/floats"
)

func ExampleMatrix_Solve() {
	priorities, _ := Matrix{{1, 3, 5}, {1.0 / 3, 1, 3}, {1.0 / 5, 1.0 / 3, 1}}.Solve()
	fmt.Printf("%.3f %.3f %.3f\n", priorities.Weights, priorities.ConsistencyIndex, priorities.ConsistencyRatio)
	// Output: [0.637 0.258 0.105] 0.019 0.033
}

func TestConsistentMatricesOfAnySizeGiveTheirWeightsBack(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for n := 1; n <= 30; n++ {
		weights := make([]float64, n)
		for i := range weights {
			weights[i] = 0.1 + random.Float64()
		}
		floats.Scale(1/floats.Sum(weights), weights)
		matrix := FromWeights(weights)
		got, err := matrix.Solve()
		if err != nil || matrix.Validate() != nil || got.ConsistencyRatio > 1e-9 ||
			!floats.EqualApprox(got.Weights, weights, 1e-9) || !floats.EqualApprox(matrix.ColumnAverages(), weights, 1e-9) {
			t.Errorf("n=%d: got %+v, %v", n, got, err)
		}
	}
}

func TestValidateRefusesWhatSolveCannotTake(t *testing.T) {
	for name, matrix := range map[string]Matrix{
		"ragged": {{1, 2}, {0.5}}, "short first row": {{1}, {1, 1}}, "not reciprocal": {{1, 2}, {0.6, 1}},
		"negative": {{1, -2}, {-0.5, 1}}, "diagonal": {{2}}, "not a number": {{1, math.NaN()}, {1, 1}},
	} {
		if matrix.Validate() == nil {
			t.Errorf("%s was accepted", name)
		}
	}
}
