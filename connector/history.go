package connector

import (
	"context"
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
func (s *Scorer) ScoreHistory(ctx context.Context, analyses []Analysis, learning config.Learning) ([]*document.Sample, []risk.PeriodModel, error) {
	teacher, err := s.NewTeacher(learning)
	if err != nil {
		return nil, nil, err
	}
	members, lessons := map[scoring.Period][]int{}, map[scoring.Period][]Lesson{}
	for i, analysis := range analyses {
		period := learning.Period.PeriodOf(analysis.Sample.Time())
		members[period], lessons[period] = append(members[period], i), append(lessons[period], teacher.Lesson(analysis.Sample))
	}
	periods := slices.SortedFunc(maps.Keys(members), func(a, b scoring.Period) int { return a.Start.Compare(b.Start) })
	results, byPeriod := make([]*document.Sample, len(analyses)), map[scoring.Period]*risk.Model{}
	var models []risk.PeriodModel
	for _, period := range periods {
		var history []Lesson
		for back := 1; back <= learning.History; back++ {
			history = append(history, lessons[period.Add(-back)]...)
		}
		model, _, err := teacher.learnFor(ctx, period, periods[len(periods)-1], history, byPeriod[period.Add(-1)])
		if err != nil {
			return nil, nil, err
		}
		if byPeriod[period] = model; !period.Start.IsZero() {
			models = append(models, risk.PeriodModel{Period: period, Model: model})
		}
		for _, i := range members[period] {
			results[i] = s.Result(analyses[i].Sample, analyses[i].Source, model)
		}
	}
	return results, models, nil
}
