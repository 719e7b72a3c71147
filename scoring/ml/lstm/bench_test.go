package lstm

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"malrisk/scoring/ml/nn"
)

// scripts/bench/intrusion_speed.py builds the same network in PyTorch.
var benchmarked = Config{Schedule: nn.Schedule{Epochs: 1, Batch: 48, Rate: 0.01}, Hidden: 32, Vocabularies: []int{64, 64}, Embedding: 8, Unknown: 0.15}

func eachSize(b *testing.B, run func(b *testing.B, data Data, labels []int)) {
	for _, size := range [][2]int{{7_680, 10}, {307_200, 45}} {
		b.Run(fmt.Sprintf("%dx%d", size[0], size[1]), func(b *testing.B) {
			random := rand.New(rand.NewPCG(1, 1))
			data := Data{Values: nn.NewParam(size[0], size[1], 1, random).Matrix, Tokens: make([][]int32, 2)}
			var rows, labels []int
			for row := range size[0] {
				rows, labels = append(rows, row), append(labels, int(1+data.Values.Row(row)[0]))
				data.Tokens[0], data.Tokens[1] = append(data.Tokens[0], random.Int32N(64)), append(data.Tokens[1], random.Int32N(64))
			}
			data.Sequences = slices.Collect(slices.Chunk(rows, 16))
			run(b, data, labels)
		})
	}
}

func BenchmarkTrain(b *testing.B) {
	eachSize(b, func(b *testing.B, data Data, labels []int) {
		for b.Loop() {
			Train(data, labels, benchmarked)
		}
	})
}

func BenchmarkPredict(b *testing.B) {
	eachSize(b, func(b *testing.B, data Data, labels []int) {
		network := Train(data, labels, benchmarked)
		for b.Loop() {
			network.Predict(data)
		}
	})
}
