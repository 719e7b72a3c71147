package classify

import (
	"malrisk/scoring/ml/blend"
	"malrisk/scoring/ml/metrics"
	"malrisk/scoring/ml/parallel"
	"malrisk/scoring/ml/sparse"
)

// The readers' packages import this one, so tests on real data stand outside and reach in through these.

// GuessWithEach trains as Auto does, and returns the guesses of every one of Classifiers, which would
// otherwise each repeat the selection, and the share of features that was kept. With all features it
// leaves out Auto, whose validation is most of the cost.
func GuessWithEach(train, test []Example, allFeatures bool) (guesses [][]string, kept float64) {
	t := must(newTraining(must(newDataset(train)), Config{AllFeatures: allFeatures}))
	var weights []float64
	if !allFeatures {
		tested, scores := t.validate()
		weights = blend.Fit(scores, tested.labels)
	}
	members := t.fit(kinds, t.features, 0)
	return parallel.Map(test, func(e Example) (labels []string) {
		scores := members.scores(newInput(&e, t.features))
		for _, own := range scores {
			labels = append(labels, t.classes[metrics.Best(own)])
		}
		if weights != nil {
			labels = append(labels, t.classes[metrics.Best(scores.Probabilities(weights))])
		}
		return labels
	}), float64(t.features.Len()) / float64(must(t.vocabulary()).Len())
}

// Task is one classifier's training with all features, cut loose for timing.
type Task struct {
	Train, Test sparse.Set
	Settings    []any
	Fit         func() (scores func(sparse.Row) []float32)
}

// NewTask needs the same labels on both sides.
func NewTask(name string, train, test []Example) Task {
	k, known, unknown := kindsNamed(name)[0], must(newDataset(train)), must(newDataset(test))
	vocabulary := must(known.vocabulary())
	set := newSet(known.inputs(vocabulary), k.view, known)
	return Task{
		set, newSet(unknown.inputs(vocabulary), k.view, unknown),
		[]any{forestConfig(len(set.Rows), 0), networkConfig(len(set.Rows), 0)},
		func() func(sparse.Row) []float32 { return k.train(set, 0).Scores },
	}
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
