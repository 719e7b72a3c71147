package nn

import (
	"math"
	"math/rand/v2"
	"slices"

	"malrisk/scoring/ml/parallel"
)

// Learner is a network together with its training examples and scratch space.
type Learner interface {
	Params() []*Param
	// Backprop returns the summed loss of the numbered examples and adds its gradient to each Grad.
	Backprop(examples []int) float64
}

// Schedule says how long and how fast to train.
type Schedule struct {
	Epochs, Batch int
	// Rate is Adam's first step size. It falls evenly to zero.
	Rate float64
	Seed uint64
}

// Fit trains by Adam on shuffled batches of examples 0 to n-1, and returns the last epoch's mean loss.
//
// The shards are copies of one network (a plain struct copy will do). Fit makes them share the
// first's weights and gives each a part of every batch, to work on in parallel. Their number
// changes the rounding, so it must not follow the number of cores.
func Fit(shards []Learner, n int, schedule Schedule) (loss float64) {
	optimiser := newAdam(shards)
	random := rand.New(rand.NewPCG(schedule.Seed, 1))
	steps := schedule.Epochs * ((n + schedule.Batch - 1) / schedule.Batch)
	losses := make([]float64, len(shards))
	for range schedule.Epochs {
		clear(losses)
		for batch := range slices.Chunk(random.Perm(n), schedule.Batch) {
			parallel.For(len(shards), func(s int) {
				if part := batch[s*len(batch)/len(shards) : (s+1)*len(batch)/len(shards)]; len(part) > 0 {
					losses[s] += shards[s].Backprop(part)
				}
			})
			optimiser.step(schedule.Rate * (1 - float64(optimiser.steps)/float64(steps)))
		}
	}
	for s, shard := range shards {
		loss += losses[s] / float64(n)
		for _, param := range shard.Params() {
			param.Grad = Matrix{}
		}
	}
	return loss
}

// adam is the optimiser of Kingma and Ba (2015).
type adam struct {
	blocks []block
	steps  int
}

// A block is a run of weights small enough to stay in cache, with each shard's gradient.
type block struct {
	weights, mean, square []float32
	gradients             [][]float32
}

func newAdam(shards []Learner) *adam {
	const blockSize = 1 << 13
	optimiser := &adam{}
	for p, first := range shards[0].Params() {
		for _, shard := range shards {
			*shard.Params()[p] = Param{first.Matrix, NewMatrix(first.Rows, first.Cols)}
		}
		for from := 0; from < len(first.Data); from += blockSize {
			to := min(from+blockSize, len(first.Data))
			b := block{weights: first.Data[from:to], mean: make([]float32, to-from), square: make([]float32, to-from)}
			for _, shard := range shards {
				b.gradients = append(b.gradients, shard.Params()[p].Grad.Data[from:to])
			}
			optimiser.blocks = append(optimiser.blocks, b)
		}
	}
	return optimiser
}

func (a *adam) step(rate float64) {
	const meanDecay, squareDecay = 0.9, 0.999
	a.steps++
	unbias := math.Sqrt(1-math.Pow(squareDecay, float64(a.steps))) / (1 - math.Pow(meanDecay, float64(a.steps)))
	step := &adamStep{1 - meanDecay, 1 - squareDecay, float32(rate * unbias), 1e-6, 1e-15}
	parallel.For(len(a.blocks), func(i int) { a.blocks[i].update(step) })
}

func (b *block) update(step *adamStep) {
	for _, other := range b.gradients[1:] {
		AddScaled(b.gradients[0], 1, other)
		clear(other)
	}
	kernels.adam(b.weights, b.gradients[0], b.mean, b.square, step)
}
