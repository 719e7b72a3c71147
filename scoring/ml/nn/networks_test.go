package nn_test

import (
	"encoding/json"
	"math/rand/v2"
	"runtime"
	"slices"
	"testing"

	"malrisk/scoring/ml/metrics"
	"malrisk/scoring/ml/nn"
	"malrisk/scoring/ml/nn/nntest"
	"malrisk/scoring/ml/sparse"
)

var config = nn.Config{Schedule: nn.Schedule{Epochs: 20, Batch: 16, Rate: 0.02}, Hidden: 20, Dropout: 0.1}

// noisy surrounds each class's tokens, which are below 4, with others.
func noisy(seed uint64, classTokens func(class, coin int32) []int32) sparse.Set {
	random := rand.New(rand.NewPCG(seed, 0))
	set := sparse.Set{Columns: 10, Classes: 2}
	for i := range 200 {
		var row sparse.Row
		for _, token := range slices.Concat([]int32{4 + random.Int32N(3)}, classTokens(int32(i%2), random.Int32N(2)), []int32{7 + random.Int32N(3)}) {
			row.Add(token, 0.8+0.4*random.Float32())
		}
		set.Rows, set.Labels = append(set.Rows, row), append(set.Labels, i%2)
	}
	return set
}

func exclusiveOr(class, coin int32) []int32 { return []int32{coin, 2 + (coin ^ class)} }
func orderOnly(class, _ int32) []int32      { return []int32{class, 1 - class} }

type network interface {
	Scores(sparse.Row) []float32
	Is(columns, classes int) bool
}

var networks = map[string]struct {
	task  func(class, coin int32) []int32
	train func(sparse.Set) network
	blank network
}{
	"mlp": {exclusiveOr, func(set sparse.Set) network { return nn.TrainMLP(set, config) }, &nn.MLP{}},
	"cnn": {orderOnly, func(set sparse.Set) network { return nn.TrainCNN(set, config) }, &nn.CNN{}},
}

func TestGradients(t *testing.T) {
	set := noisy(1, exclusiveOr)
	set.Rows[0] = sparse.Row{Index: []int32{1, 1, 1, 1, 1}, Value: []float32{1, 1, 1, 1, 1}}
	_, mlp := nn.NewMLP(set, nn.Config{Hidden: 9})
	nntest.CheckGradients(t, mlp[0], []int{0, 1, 2})
	_, cnn := nn.NewCNN(set, nn.Config{Hidden: 9})
	nntest.CheckGradients(t, cnn[0], []int{0, 1, 2})
}

func TestStoredNetworksSolveWhatALinearModelCannot(t *testing.T) {
	for name, kind := range networks {
		stored, _ := json.Marshal(kind.train(noisy(1, kind.task)))
		loaded := kind.blank
		if err := json.Unmarshal(stored, loaded); err != nil || !loaded.Is(10, 2) || loaded.Is(11, 2) {
			t.Fatalf("%s: wrong shape after loading (%v)", name, err)
		}
		test := noisy(2, kind.task)
		for i, row := range test.Rows {
			if scores := loaded.Scores(row); metrics.Best(scores) != test.Labels[i] {
				t.Fatalf("%s: row %d scores %v", name, i, scores)
			}
		}
		if scores := loaded.Scores(sparse.Row{}); len(scores) != 2 {
			t.Errorf("%s: an empty row scores %v", name, scores)
		}
	}
}

func TestSameOnAnyNumberOfCores(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	for name, kind := range networks {
		runtime.GOMAXPROCS(1)
		one, _ := json.Marshal(kind.train(noisy(1, kind.task)))
		runtime.GOMAXPROCS(5)
		if five, _ := json.Marshal(kind.train(noisy(1, kind.task))); !slices.Equal(one, five) {
			t.Errorf("%s: the weights differ", name)
		}
	}
}
