package lstm

import (
	"encoding/json"
	"math/rand/v2"
	"runtime"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"malrisk/scoring/ml/nn"
	"malrisk/scoring/ml/nn/nntest"
)

// neighbours makes sequences of 1 to 6 rows. A row is labelled 1 when the row before has a positive
// value or the row after has token 1, so that it takes both the decoder and the encoder to tell.
func neighbours(sequences int, seed uint64) (data Data, labels []int) {
	random := rand.New(rand.NewPCG(seed, 0))
	data.Tokens = make([][]int32, 2)
	var values []float32
	for range sequences {
		var sequence []int
		for position := range 1 + random.IntN(6) {
			row, token := len(labels), random.Int32N(3)
			sequence, labels, values = append(sequence, row), append(labels, 0), append(values, float32(random.IntN(3)-1))
			data.Tokens[0], data.Tokens[1] = append(data.Tokens[0], token), append(data.Tokens[1], random.Int32N(2))
			if position > 0 && values[row-1] > 0 {
				labels[row] = 1
			}
			if position > 0 && token == 1 {
				labels[row-1] = 1
			}
		}
		data.Sequences = append(data.Sequences, sequence)
	}
	data.Values = nn.Matrix{Rows: len(values), Cols: 1, Stride: 1, Data: values}
	return data, labels
}

var small = Config{Schedule: nn.Schedule{Epochs: 15, Batch: 16, Rate: 0.02}, Hidden: 16, Vocabularies: []int{3, 2}, Embedding: 3}

func TestGradients(t *testing.T) {
	data, labels := neighbours(5, 1)
	for _, hidden := range []int{3, 8} {
		config := small
		config.Hidden = hidden
		_, shards := newShards(data, labels, config)
		nntest.CheckGradients(t, shards[0], []int{0, 1, 2, 3, 4})
	}
}

func TestCellsAgreeWithThePortableOnes(t *testing.T) {
	run := func(forward, backward func(*block)) []float32 {
		random := rand.New(rand.NewPCG(1, 2))
		draw := func(n int, spread float64) []float32 { return nn.NewParam(3, 16*n, spread, random).Data }
		b := &block{gates: draw(gateCount, 12), cellBefore: draw(1, 3), squashed: draw(1, 1), width: 16}
		b.cell, b.hidden = slices.Clone(b.cellBefore), draw(1, 1)
		forward(b)
		results := slices.Concat(b.gates, b.cell, b.hidden)
		b.cell, b.hidden = draw(1, 1), draw(1, 1)
		backward(b)
		return slices.Concat(results, b.gates, b.cell)
	}
	if diff := cmp.Diff(run(forwardPortable, backwardPortable), run(cellsForward, cellsBackward), cmpopts.EquateApprox(0, 3e-4)); diff != "" {
		t.Error(diff)
	}
}

// A large batch is fused where the processor allows it, and a batch of one never is.
func TestBatchesAgreeWithSingleSequences(t *testing.T) {
	data, labels := neighbours(20, 1)
	config := small
	config.Hidden = 32
	run := func(size int) (gradients []float32) {
		_, shards := newShards(data, labels, config)
		for _, param := range shards[0].Params() {
			param.Grad = nn.NewMatrix(param.Rows, param.Cols)
			nn.AddScaled(param.Data, 1, nn.NewParam(param.Rows, param.Cols, 0.3, rand.New(rand.NewPCG(1, 1))).Data)
		}
		for batch := range slices.Chunk(rand.New(rand.NewPCG(1, 1)).Perm(20), size) {
			shards[0].Backprop(batch)
		}
		for _, param := range shards[0].Params() {
			gradients = append(gradients, param.Grad.Data...)
		}
		return gradients
	}
	if diff := cmp.Diff(run(1), run(20), cmpopts.EquateApprox(1e-4, 1e-4)); diff != "" {
		t.Errorf("%.2000s", diff)
	}
}

func TestLearnsFromBothNeighbours(t *testing.T) {
	data, labels := neighbours(2000, 1)
	network := Train(data, labels, small)
	unseen, truth := neighbours(200, 2)
	probabilities := network.Predict(unseen)
	for row, probability := range probabilities {
		if probability > 0.5 != (truth[row] == 1) {
			t.Fatalf("row %d: probability %v, label %d", row, probability, truth[row])
		}
	}

	slices.Reverse(unseen.Sequences)
	if diff := cmp.Diff(probabilities, network.Predict(unseen), cmpopts.EquateApprox(0, 1e-5)); diff != "" {
		t.Errorf("a sequence's answers depend on its batch:\n%s", diff)
	}

	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	text, _ := json.Marshal(Train(data, labels, small))
	var loaded Network
	if err := json.Unmarshal(text, &loaded); err != nil || !loaded.Is(1, small.Vocabularies) || loaded.Is(2, small.Vocabularies) || loaded.Is(1, []int{4, 2}) {
		t.Fatalf("loading: %v", err)
	}
	if !slices.Equal(loaded.Predict(unseen), network.Predict(unseen)) {
		t.Error("trained on one core, saved and loaded, the network answers differently")
	}
}
