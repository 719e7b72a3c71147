package blend

import (
	"math"
	"math/rand/v2"
	"testing"
)

func TestFitFindsTheTemperatureAndDropsNoise(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	var cases []Scores
	var labels []int
	for range 5000 {
		logit, label := 3*random.NormFloat64(), 1
		if random.Float64() < 1/(1+math.Exp(-logit)) {
			label = 0
		}
		cases, labels = append(cases, Scores{{float32(4 * logit), 0}, {random.Float32(), 0}}), append(labels, label)
	}
	if weights := Fit(cases, labels); math.Abs(weights[0]-0.25) > 0.02 || weights[1] != 0 {
		t.Errorf("weights %v, want 0.25 and 0", weights)
	}
}

func TestAFewRightCasesGiveNoCertainty(t *testing.T) {
	cases := []Scores{{{9, 0}}, {{0, 9}}, {{9, 0}}}
	if p := cases[0].Probabilities(Fit(cases, []int{0, 1, 0}))[0]; p < 0.6 || p > 0.98 {
		t.Errorf("probability %v", p)
	}
}
