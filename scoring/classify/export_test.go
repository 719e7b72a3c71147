package classify

import (
	"malrisk/scoring/ml/blend"
	"malrisk/scoring/ml/metrics"
	"malrisk/scoring/ml/packed"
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

// NewRace cuts one classifier's training loose, with all features. Both sides need the same labels.
func NewRace(name string, train, test []Example) (task any, fit func(seed uint64) func() []int) {
	k, known, unknown := kindsNamed(name)[0], must(newDataset(train)), must(newDataset(test))
	vocabulary := must(known.vocabulary())
	set, tested := newSet(known.inputs(vocabulary), k.view, known), newSet(unknown.inputs(vocabulary), k.view, unknown)
	task = map[string]any{"train": flatten(set), "test": flatten(tested), "forest": forestConfig(len(set.Rows), 0), "network": networkConfig(len(set.Rows), 0)}
	return task, func(seed uint64) func() []int {
		trained := k.train(set, seed)
		return func() []int {
			return parallel.Map(tested.Rows, func(row sparse.Row) int { return metrics.Best(trained.Scores(row)) })
		}
	}
}

func flatten(set sparse.Set) map[string]any {
	starts, index, value := []int{0}, packed.Words[uint32]{}, packed.Floats{}
	for _, row := range set.Rows {
		for _, column := range row.Index {
			index = append(index, uint32(column))
		}
		starts, value = append(starts, len(index)), append(value, row.Value...)
	}
	return map[string]any{"starts": starts, "index": index, "value": value, "labels": set.Labels, "columns": set.Columns}
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
