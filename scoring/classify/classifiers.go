package classify

import (
	"math"
	"slices"

	"malrisk/scoring/ml/forest"
	"malrisk/scoring/ml/nn"
	"malrisk/scoring/ml/parallel"
	"malrisk/scoring/ml/sparse"
	"malrisk/scoring/ml/svm"
)

// Auto blends the classifiers, each as far as validation bears it out.
const Auto = "auto"

// Classifiers lists the names that Config takes.
func Classifiers() (names []string) {
	for _, k := range kinds {
		names = append(names, k.name)
	}
	return append(names, Auto)
}

// A scorer is a trained classifier. Its scores are on the scale of logits, up to a factor.
type scorer interface {
	Scores(sparse.Row) []float32
	Is(columns, classes int) bool
}

type kind struct {
	name  string
	view  func(input) sparse.Row
	train func(set sparse.Set, seed uint64) scorer
	blank func() scorer
}

var kinds = []kind{
	{"forest", input.plain, trainForest, func() scorer { return new(voters) }},
	{"svm", input.unit, trainSVM, func() scorer { return new(svm.SVM) }},
	{"mlp", input.unit, trainMLP, func() scorer { return new(perceptron) }},
	{"cnn", input.sequence, trainCNN, func() scorer { return new(convolution) }},
}

// kindsNamed returns nothing for an unknown name.
func kindsNamed(name string) []kind {
	return slices.DeleteFunc(slices.Clone(kinds), func(k kind) bool { return name != Auto && name != k.name })
}

func newSet(inputs []input, view func(input) sparse.Row, data dataset) sparse.Set {
	return sparse.Set{Rows: parallel.Map(inputs, view), Labels: data.labels, Columns: inputs[0].vocabulary.Len(), Classes: len(data.classes)}
}

func trainForest(set sparse.Set, seed uint64) scorer {
	trained, _ := forest.Train(forest.Sparse(set), forestConfig(len(set.Rows), seed))
	return &voters{*trained}
}

// forestConfig draws thrice, so that a family with one example is in nearly every tree. The leaves
// bound a stored forest to about 2 MB.
func forestConfig(rows int, seed uint64) forest.Config {
	const allLeaves = 200_000
	trees := 200
	if rows < 1500 {
		trees = 400
	}
	return forest.Config{Trees: trees, MaxLeaves: allLeaves / trees, Rounds: 3, Draws: 20_000, Seed: seed}
}

func trainSVM(set sparse.Set, seed uint64) scorer { return svm.Train(set, seed) }

func trainMLP(set sparse.Set, seed uint64) scorer {
	return &perceptron{*nn.TrainMLP(set, networkConfig(len(set.Rows), seed))}
}

func trainCNN(set sparse.Set, seed uint64) scorer {
	return &convolution{*nn.TrainCNN(set, networkConfig(len(set.Rows), seed))}
}

// networkConfig gives a small set enough steps, and a large one fewer passes in larger batches.
func networkConfig(rows int, seed uint64) nn.Config {
	batch := min(max(rows/8, 2), 64)
	if rows > 10_000 {
		batch = 256
	}
	schedule := nn.Schedule{Epochs: min(max(150_000/rows, 3), 20), Batch: batch, Rate: 0.02, Seed: seed}
	return nn.Config{Schedule: schedule, Hidden: 128, Dropout: 0.25}
}

// hedged is the logarithm of a probability that is never taken for zero, so that no one classifier
// can veto a class.
func hedged[T float32 | float64](probabilities []T) []float32 {
	const doubt = 0.02
	scores := make([]float32, len(probabilities))
	for class, probability := range probabilities {
		scores[class] = float32(math.Log(float64(probability) + doubt))
	}
	return scores
}

// tempered halves a network's logits, which are overconfident, and hedges them.
func tempered(logits []float32) []float32 {
	for class := range logits {
		logits[class] /= 2
	}
	nn.Softmax(logits)
	return hedged(logits)
}

type perceptron struct{ nn.MLP }

func (p *perceptron) Scores(row sparse.Row) []float32 { return tempered(p.MLP.Scores(row)) }

type convolution struct{ nn.CNN }

func (c *convolution) Scores(row sparse.Row) []float32 { return tempered(c.CNN.Scores(row)) }

type voters struct{ forest.Forest }

func (v *voters) Scores(row sparse.Row) []float32 { return hedged(v.PredictSparse(row)) }

func (v *voters) Is(columns, classes int) bool {
	ownColumns, ownClasses := v.Shape()
	return ownColumns == columns && ownClasses == classes
}
