package nn

import (
	"math"
	"math/rand/v2"

	"malrisk/scoring/ml/parallel"
	"malrisk/scoring/ml/sparse"
)

const (
	// WindowWidth is how many neighbouring tokens a filter sees.
	WindowWidth = 3
	// EmbeddingSize is the length of a token's vector.
	EmbeddingSize = 16
	windowSize    = WindowWidth * EmbeddingSize
)

// CNN is a one-dimensional convolution over embedded tokens, with each filter's maximum feeding an
// output layer. It reads a row as a sequence: indices are tokens, which may repeat, and values scale
// their vectors. The sequence is padded with zeros at its end.
type CNN struct {
	Tokens Embedding `json:"tokens"`
	// Filters has a row per filter, because the gradient reaches them one at a time.
	Filters Param `json:"filters"`
	Bias    Param `json:"bias"`
	Output  Dense `json:"output"`
}

// TrainCNN fits a network to a set that has rows and columns.
func TrainCNN(set sparse.Set, config Config) *CNN {
	model, shards := newCNN(set, config)
	Fit(shards, len(set.Rows), config.Schedule)
	return model
}

func newCNN(set sparse.Set, config Config) (model *CNN, shards []Learner) {
	random := rand.New(rand.NewPCG(config.Seed, 0))
	model = &CNN{
		Tokens:  NewEmbedding(set.Columns, EmbeddingSize, 0.5, random),
		Filters: NewParam(config.Hidden, windowSize, 1/math.Sqrt(windowSize), random),
		Bias:    Param{Matrix: NewMatrix(1, config.Hidden)},
		Output:  NewDense(config.Hidden, set.Classes, random),
	}
	windows := parallel.Map(set.Rows, distinctWindows)
	for shard := range shardCount {
		shards = append(shards, &cnnLearner{CNN: *model, head: newHead(set, config, shard), windows: windows})
	}
	return model, shards
}

// Is reports whether the network is whole and has this shape.
func (c *CNN) Is(tokens, classes int) bool {
	filters := c.Filters.Rows
	return c.Tokens.Is(tokens, EmbeddingSize) && c.Filters.Is(filters, windowSize) && c.Bias.Is(1, filters) &&
		c.Output.Is(filters, classes)
}

// Scores returns a logit per class.
func (c *CNN) Scores(sequence sparse.Row) []float32 {
	var scan scanner
	scan.load(c)
	hidden := NewMatrix(1, c.Filters.Rows)
	scan.pool(c, hidden.Data, make([]int32, hidden.Cols), sequence, distinctWindows(sequence))
	return classScores(&c.Output, hidden)
}

// distinctWindows returns where each different window first starts. A repeat can't change a maximum,
// and real sequences are mostly repeats.
func distinctWindows(sequence sparse.Row) (starts []int32) {
	type window struct {
		tokens [WindowWidth]int32
		scales [WindowWidth]uint32
	}
	seen := make(map[window]struct{}, min(len(sequence.Index), 128))
	for start := range sequence.Index {
		var w window
		for i := range copy(w.tokens[:], sequence.Index[start:]) {
			w.scales[i] = math.Float32bits(sequence.Value[start+i])
		}
		if seen[w] = struct{}{}; len(seen) > len(starts) {
			starts = append(starts, int32(start))
		}
	}
	return starts
}

// A scanner runs the filters over one sequence at a time.
type scanner struct {
	// filters has a column per filter, which is the faster form for a product.
	filters, inputs, responses Matrix
}

func (s *scanner) load(c *CNN) {
	s.filters.Reset(windowSize, c.Filters.Rows)
	for filter := range c.Filters.Rows {
		for i, weight := range c.Filters.Row(filter) {
			s.filters.Data[i*s.filters.Stride+filter] = weight
		}
	}
}

// pool sets each filter's highest response and the window that gave it. An empty sequence leaves both.
func (s *scanner) pool(c *CNN, best []float32, from []int32, sequence sparse.Row, starts []int32) {
	if len(starts) == 0 {
		return
	}
	s.inputs.Reset(len(starts), windowSize)
	for w, start := range starts {
		eachToken(sequence, start, s.inputs.Row(w), c.Tokens.Forward)
	}
	s.responses.Reset(len(starts), len(best))
	MulAdd(s.responses, AB, s.inputs, s.filters)
	copy(best, s.responses.Row(0))
	clear(from)
	for w := 1; w < len(starts); w++ {
		kernels.keepMax(best, from, s.responses.Row(w), int32(w))
	}
	AddScaled(best, 1, c.Bias.Data)
}

// eachToken visits the tokens of the window at start, each with its part of the window's vector.
func eachToken(sequence sparse.Row, start int32, window []float32, visit func(part []float32, token int, scale float32)) {
	for i := range min(WindowWidth, len(sequence.Index)-int(start)) {
		visit(window[i*EmbeddingSize:], int(sequence.Index[int(start)+i]), sequence.Value[int(start)+i])
	}
}

type cnnLearner struct {
	CNN
	head
	scanner
	windows [][]int32
	from    []int32
}

func (l *cnnLearner) Params() []*Param {
	return append(l.Output.Params(), &l.Tokens.Param, &l.Filters, &l.Bias)
}

// Backprop takes one example at a time, so that its windows are still in cache on the way back.
func (l *cnnLearner) Backprop(examples []int) (loss float64) {
	l.load(&l.CNN)
	l.from = make([]int32, l.Filters.Rows)
	for i, example := range examples {
		sequence, starts := l.set.Rows[example], l.windows[example]
		l.hidden.Reset(1, l.Filters.Rows)
		l.pool(&l.CNN, l.hidden.Data, l.from, sequence, starts)
		loss += l.backprop(&l.Output, examples[i:i+1])
		l.unpool(sequence, starts)
	}
	return loss
}

// unpool sends each open filter's gradient to the one window that gave its maximum.
func (l *cnnLearner) unpool(sequence sparse.Row, starts []int32) {
	AddScaled(l.Bias.Grad.Data, 1, l.hiddenGrad.Data)
	for filter, gradient := range l.hiddenGrad.Data {
		if gradient != 0 {
			w := l.from[filter]
			AddScaled(l.Filters.Grad.Row(filter), gradient, l.inputs.Row(int(w)))
			eachToken(sequence, starts[w], l.Filters.Row(filter), func(part []float32, token int, scale float32) {
				l.Tokens.Backward(part, token, scale*gradient)
			})
		}
	}
}
