package lstm

import (
	"slices"

	"malrisk/scoring/ml/nn"
)

// A step is the part of a packed batch at one position of its sequences. The longest sequences come
// first, so those that reach a position are always the first rows, and nothing is padded.
type step struct{ from, rows int }

func (s step) of(m nn.Matrix) nn.Matrix { return m.View(s.from, 0, s.rows, m.Cols) }

// cells returns the step's rows of a matrix that is not a view.
func (s step) cells(m nn.Matrix) []float32 { return m.Data[s.from*m.Cols:][:s.rows*m.Cols] }

// A pass takes one batch after another through a network, reusing its memory.
type pass struct {
	Network
	data Data

	// rows and steps are the packed batch, and tokens what its rows were embedded as.
	rows   []int
	steps  []step
	tokens []int32

	state                   state
	encoding, decoding      tape
	inputs, outputs, scores nn.Matrix
}

// pack reorders the sequences.
func (p *pass) pack(sequences [][]int) {
	slices.SortStableFunc(sequences, func(a, b []int) int { return len(b) - len(a) })
	p.rows, p.steps = p.rows[:0], p.steps[:0]
	for position := range sequences[0] {
		for len(sequences[len(sequences)-1]) <= position {
			sequences = sequences[:len(sequences)-1]
		}
		p.steps = append(p.steps, step{len(p.rows), len(sequences)})
		for _, sequence := range sequences {
			p.rows = append(p.rows, sequence[position])
		}
	}
}

// forward sets scores. Each token is embedded as what seen makes of it.
func (p *pass) forward(seen func(token int32) int32) {
	p.gather(seen)
	p.state.reset(p.steps[0].rows, p.hidden())
	p.Encoder.begin(&p.encoding, p.inputs)
	for _, s := range slices.Backward(p.steps) {
		p.Encoder.advance(&p.encoding, s, p.state)
	}
	p.Decoder.begin(&p.decoding, p.inputs)
	resize(&p.outputs, len(p.rows), p.hidden())
	for _, s := range p.steps {
		p.Decoder.advance(&p.decoding, s, p.state)
		copy(s.cells(p.outputs), p.state.hidden.Data)
	}
	p.Output.Forward(&p.scores, p.outputs)
}

func (p *pass) gather(seen func(int32) int32) {
	resize(&p.inputs, len(p.rows), p.Encoder.Input.Weights.Rows)
	p.tokens = p.tokens[:0]
	for i, row := range p.rows {
		input := p.inputs.Row(i)
		for e := range p.Embeddings {
			token := seen(p.data.Tokens[e][row])
			p.tokens, input = append(p.tokens, token), input[copy(input, p.Embeddings[e].Row(int(token))):]
		}
		copy(input, p.data.Values.Row(row))
	}
}

// resize is Reset for a matrix that is about to be overwritten.
func resize(m *nn.Matrix, rows, cols int) {
	*m = nn.Matrix{Rows: rows, Cols: cols, Stride: cols, Data: slices.Grow(m.Data[:0], rows*cols)[:rows*cols]}
}
