package lstm

import (
	"math"
	"math/rand/v2"

	"malrisk/scoring/ml/nn"
)

// A layer's four gates stand side by side, so that one product computes them all.
const (
	inputGate = iota
	forgetGate
	candidate
	outputGate
	gateCount
)

type layer struct {
	Input     nn.Dense `json:"input"`
	Recurrent nn.Param `json:"recurrent"`
}

func newLayer(inputs, hidden int, random *rand.Rand) layer {
	return layer{nn.NewDense(inputs, gateCount*hidden, random), nn.NewParam(hidden, gateCount*hidden, 1/math.Sqrt(float64(hidden)), random)}
}

func (l *layer) params() []*nn.Param { return append(l.Input.Params(), &l.Recurrent) }

func (l *layer) is(inputs, hidden int) bool {
	return l.Input.Is(inputs, gateCount*hidden) && l.Recurrent.Is(hidden, gateCount*hidden)
}

// state has a row per sequence. On the way back it holds the state's gradient.
type state struct{ hidden, cell nn.Matrix }

func (s *state) reset(sequences, hidden int) {
	s.hidden.Reset(sequences, hidden)
	s.cell.Reset(sequences, hidden)
}

// A tape is what the way back needs to know of the way forward, with a row per packed row.
type tape struct {
	// gates hold their inputs, then their values, and at last the inputs' gradient.
	gates nn.Matrix
	// squashed is tanh of the cell after the step.
	hiddenBefore, cellBefore, squashed nn.Matrix
}

func (t *tape) resize(rows, hidden int) {
	t.gates.Resize(rows, gateCount*hidden)
	for _, m := range []*nn.Matrix{&t.hiddenBefore, &t.cellBefore, &t.squashed} {
		m.Resize(rows, hidden)
	}
}

// advance takes the state one step on, given that step's inputs. s is its place on the tape.
func (l *layer) advance(t *tape, s step, inputs nn.Matrix, now state) {
	copy(s.cells(t.hiddenBefore), now.hidden.Data)
	copy(s.cells(t.cellBefore), now.cell.Data)
	done := l.advanceFused(t, s, inputs, now)
	if done == s.rows {
		return
	}
	rest := step{s.from + done, s.rows - done}
	gates := rest.of(t.gates)
	for i := range gates.Rows {
		copy(gates.Row(i), l.Input.Bias.Data)
	}
	nn.MulAdd(gates, nn.AB, step{done, rest.rows}.of(inputs), l.Input.Weights.Matrix)
	nn.MulAdd(gates, nn.AB, rest.of(t.hiddenBefore), l.Recurrent.Matrix)
	cellsForward(t.block(rest, now, done))
}

// retreat undoes advance for the gradient. It takes the recurrent weights transposed.
func (t *tape) retreat(s step, gradient state, transposed nn.Matrix) {
	cellsBackward(t.block(s, gradient, 0))
	before := step{0, s.rows}
	clear(before.cells(gradient.hidden))
	nn.MulAdd(before.of(gradient.hidden), nn.AB, s.of(t.gates), transposed)
}

// finish adds the gradients of all steps to the weights', and to that of the first inputs.
func (l *layer) finish(t *tape, inputs, firstInputsGrad nn.Matrix) {
	l.Input.Backward(nil, inputs, t.gates)
	nn.MulAdd(l.Recurrent.Grad, nn.AtB, t.hiddenBefore, t.gates)
	nn.MulAdd(firstInputsGrad, nn.ABt, t.gates, l.Input.Weights.View(0, 0, firstInputsGrad.Cols, t.gates.Cols))
}

// block takes the sequence to which the step's first row belongs.
func (t *tape) block(s step, of state, sequence int) *block {
	sequences := step{sequence, s.rows}
	return &block{s.cells(t.gates), s.cells(t.cellBefore), s.cells(t.squashed), sequences.cells(of.cell), sequences.cells(of.hidden), of.cell.Cols}
}
