// Package markov fits second-order Markov chains to many short sequences.
package markov

import "gonum.org/v1/gonum/floats"

// Start stands for the states before a sequence's first.
const Start = -1

// Step counts how often state Next followed First and Second.
type Step struct {
	First, Second, Next int
	Count               float64
}

// Chain holds the weight of each triple of states.
type Chain struct {
	states    int
	weights   []float64
	sequences int
}

// New returns a chain over states 0 to states−1 that has seen nothing.
func New(states int) *Chain {
	return &Chain{states: states, weights: make([]float64, (states+1)*(states+1)*states)}
}

// after returns the weights of the states that follow first and second.
func (c *Chain) after(first, second int) []float64 {
	offset := ((first+1)*(c.states+1) + second + 1) * c.states
	return c.weights[offset : offset+c.states]
}

// Add counts one sequence. Each weighs one, so that a long sequence does not drown the others.
func (c *Chain) Add(steps []Step) {
	total := 0.0
	for _, step := range steps {
		total += step.Count
	}
	if total <= 0 {
		return
	}
	c.sequences++
	for _, step := range steps {
		c.after(step.First, step.Second)[step.Next] += step.Count / total
	}
}

// Sequences is the number of non-empty sequences added.
func (c *Chain) Sequences() int { return c.sequences }

// Saw reports whether any sequence visited the state.
func (c *Chain) Saw(state int) bool {
	for i := state; i < len(c.weights); i += c.states {
		if c.weights[i] > 0 {
			return true
		}
	}
	return false
}

// Toward returns c as if it had also seen that many average sequences of prior, which must have
// seen at least one.
func (c *Chain) Toward(prior *Chain, sequences int) *Chain {
	smoothed := New(c.states)
	smoothed.sequences = c.sequences + sequences
	floats.AddScaledTo(smoothed.weights, c.weights, float64(sequences)/float64(prior.sequences), prior.weights)
	return smoothed
}

// uniformShare of a chain's weight is spread evenly, so that no step is impossible.
const uniformShare = 0.05

// WithinTwo returns in row j, column i the chance that i comes within two steps of j.
// The chain must have seen a sequence.
func (c *Chain) WithinTwo() [][]float64 {
	even := New(c.states)
	copy(even.weights, c.weights)
	floats.AddConst(uniformShare*float64(c.sequences)/float64(len(c.weights)), even.weights)
	chances := make([][]float64, c.states)
	for j := range chances {
		next := make([]float64, c.states)
		for before := Start; before < c.states; before++ {
			floats.Add(next, even.after(before, j))
		}
		floats.Scale(1/floats.Sum(next), next)
		chances[j] = append([]float64(nil), next...)
		for between, chance := range next {
			then := even.after(j, between)
			total := floats.Sum(then)
			for i, weight := range then {
				if i != between {
					chances[j][i] += chance * weight / total
				}
			}
		}
	}
	return chances
}
