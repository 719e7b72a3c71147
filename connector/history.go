package connector

import (
	"maps"
	"slices"

	"malrisk/connector/config"
	"malrisk/connector/document"
	"malrisk/scoring"
	"malrisk/scoring/risk"
)

// Analysis is a sample with where it was read.
type Analysis struct {
	Sample *scoring.Sample
	Source document.Source
}

// ScoreHistory scores analyses in memory as the connector would have, each by a model learnt from
// the periods before its own. It returns the results in the same order, and the models oldest
// first. Undated analyses get the priors.
func (s *Scorer) ScoreHistory(analyses []Analysis, learning config.Learning) ([]*document.Sample, []risk.PeriodModel, error) {
	members, observations := map[scoring.Period][]int{}, map[scoring.Period][]risk.Observation{}
	for i, analysis := range analyses {
		period := learning.Period.PeriodOf(analysis.Sample.Time())
		if members[period] = append(members[period], i); s.Teaches(analysis.Sample) {
			observations[period] = append(observations[period], s.Profile.Observe(analysis.Sample))
		}
	}
	results := make([]*document.Sample, len(analyses))
	var models []risk.PeriodModel
	for _, period := range slices.SortedFunc(maps.Keys(members), func(a, b scoring.Period) int { return a.Start.Compare(b.Start) }) {
		var history []risk.Observation
		for back := 1; back <= learning.History; back++ {
			history = append(history, observations[period.Add(-back)]...)
		}
		model, err := s.Profile.Learn(history)
		if err != nil {
			return nil, nil, err
		}
		if !period.Start.IsZero() {
			models = append(models, risk.PeriodModel{Period: period, Model: model})
		}
		for _, i := range members[period] {
			results[i] = s.Result(analyses[i].Sample, analyses[i].Source, model)
		}
	}
	return results, models, nil
}
