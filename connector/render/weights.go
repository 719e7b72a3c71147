package render

import (
	"slices"

	"malrisk/scoring/risk"
)

// weightSections takes models oldest first. One without a period scored everything.
func weightSections(models []risk.PeriodModel) []*section {
	const maxPeriods, fitHalfPage = 26, 8
	if len(models) == 0 {
		return nil
	} else if models[0].Period.Start.IsZero() {
		return []*section{fixedWeightSection(models[0].Model)}
	}
	note := "Each category's percent of all weight. A period is scored by a model learnt from the periods before it."
	if len(models) > maxPeriods {
		note += prose(" These are the last %d of %d.", maxPeriods, len(models))
		models = models[len(models)-maxPeriods:]
	}
	latest, half := models[len(models)-1].Model, len(models) <= fitHalfPage
	categories := greatestFirst(latest.Categories.Weights)
	overall := weightHeat("", "category", categories, models, func(m *risk.Model) risk.Weights { return m.Categories })
	slices.SortStableFunc(categories, func(a, b string) int { return latest.ByCategory[b].Samples - latest.ByCategory[a].Samples })
	var within []*heat
	for _, category := range categories {
		within = append(within, weightHeat(category, "activity", greatestFirst(latest.ByCategory[category].Weights), models,
			func(m *risk.Model) risk.Weights { return m.ByCategory[category] }))
	}
	return []*section{
		{Title: "Weights per period", Half: half, Note: note, Heats: []*heat{overall}},
		{Title: "Activities per period", Half: half, Note: "Each activity's percent of one category's weight.", Heats: within},
	}
}

func weightHeat(name, corner string, rows []string, models []risk.PeriodModel, of func(*risk.Model) risk.Weights) *heat {
	var periods []string
	learnt, consistency := heatRow{Note: "learnt from"}, heatRow{Note: "consistency index"}
	for _, m := range models {
		periods = append(periods, m.Period.String())
		learnt.Cells = append(learnt.Cells, heatCell{Text: prose("%d", of(m.Model).Samples)})
		consistency.Cells = append(consistency.Cells, heatCell{Text: prose("%.3f", of(m.Model).ConsistencyIndex)})
	}
	h := newHeat(corner, rows, periods, 1, func(r, c int) float64 { return 100 * of(models[c].Model).Weights[rows[r]] })
	h.Name, h.Rows = name, append(h.Rows, learnt, consistency)
	return h
}

func fixedWeightSection(model *risk.Model) *section {
	categories, activities := greatestFirst(model.Categories.Weights), greatestFirst(model.Activities.Weights)
	h := newHeat("category", categories, activities, 1, func(r, c int) float64 { return 100 * model.ByCategory[categories[r]].Weights[activities[c]] })
	for r, category := range categories {
		h.Rows[r].Note = prose("%.1f", 100*model.Categories.Weights[category])
	}
	return &section{Title: "Weights per period", Heats: []*heat{h}, Note: prose(
		"One model scored every period: %s, of the profile %s, learnt from %d samples (--learn gives each period its own). "+
			"Cells are percent of their category's weight; the category's percent of all weight follows its name.",
		model.ID, model.Profile.Name, model.Categories.Samples)}
}
