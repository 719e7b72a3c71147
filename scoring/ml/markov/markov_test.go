package markov

import (
	"testing"

	"gonum.org/v1/gonum/floats"
)

func stepsOf(states ...int) (steps []Step) {
	first, second := Start, Start
	for _, state := range states {
		steps, first, second = append(steps, Step{first, second, state, 1}), second, state
	}
	return steps
}

func TestTwoStepChancesRememberTheStateBefore(t *testing.T) {
	chain := New(5)
	chain.Add(stepsOf(0, 2, 3))
	chain.Add(stepsOf(1, 2, 4))
	chances := chain.WithinTwo()
	// A first-order chain would give 3 and 4 the same chance after 0.
	if chances[0][2] < 0.9 || chances[0][3] < 0.9 || chances[0][4] > 0.05 || chances[2][3] < 0.45 || chances[2][3] > 0.7 {
		t.Errorf("got %.2f", chances)
	}
}

func TestEachSequenceWeighsOne(t *testing.T) {
	short, long := New(3), New(3)
	short.Add([]Step{{0, 1, 2, 1}})
	long.Add([]Step{{0, 1, 2, 1000}})
	for _, chain := range []*Chain{short, long} {
		chain.Add([]Step{{2, 1, 0, 1}})
		chain.Add(nil)
	}
	if !floats.Equal(short.WithinTwo()[1], long.WithinTwo()[1]) || long.Sequences() != 2 || long.Saw(1) || !long.Saw(2) {
		t.Errorf("got %v and %v", short.WithinTwo(), long.WithinTwo())
	}
	if !floats.EqualApprox(long.Toward(short, 7).WithinTwo()[1], long.WithinTwo()[1], 1e-12) {
		t.Error("smoothing toward an equal chain changed it")
	}
}
