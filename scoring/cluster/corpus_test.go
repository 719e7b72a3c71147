package cluster

import (
	"slices"
	"testing"

	"malrisk/connector"
	"malrisk/connector/config"
	"malrisk/connector/corpustest"
	"malrisk/scoring"
	"malrisk/scoring/label"
	"malrisk/scoring/ml/parallel"
)

func readCorpus(t testing.TB, pattern string) []*scoring.Sample {
	names := corpustest.Glob(t, pattern)
	settings, err := config.Load("", nil)
	if err != nil {
		t.Fatal(err)
	}
	scorer, err := connector.NewScorer(settings)
	if err != nil {
		t.Fatal(err)
	}
	return slices.Concat(parallel.Map(names, func(name string) (samples []*scoring.Sample) {
		take := func(sample *scoring.Sample) { samples = append(samples, sample) }
		scorer.Reader.ReadFile(corpustest.Path(t, name), take, func(err error) { t.Error(err) })
		return samples
	})...)
}

// labelledItems takes the family from a trace's label or the antivirus vote.
func labelledItems(samples []*scoring.Sample, settings Settings) []Item {
	return parallel.Map(samples, func(sample *scoring.Sample) Item {
		item := NewItem(sample, settings)
		item.Family = sample.Label + label.Vote(sample.AVLabels).Family
		return item
	})
}

// purity is the share of labelled items that have their cluster's commonest label.
func purity(m *Model, items []Item, assignments []Assignment) float64 {
	right, labelled := 0, 0
	for _, summary := range m.Summarize(items, assignments) {
		for i, family := range summary.Families {
			if labelled += family.Count; i == 0 {
				right += family.Count
			}
		}
	}
	return float64(right) / float64(labelled)
}

