package connector

import (
	"context"
	"maps"
	"time"

	"malrisk/connector/document"
	"malrisk/connector/elastic"
	"malrisk/connector/job"
	"malrisk/connector/store"
	"malrisk/scoring"
	"malrisk/scoring/risk"
)

// retrain gives the present period its model, and any that were missed since the last run.
func (c *Connector) retrain(ctx context.Context, tally *job.Tally) error {
	const retrainedKey = "checkpoint:retrain"
	models, err := c.newPeriodModels(ctx)
	if err != nil {
		return err
	}
	last, err := store.Load[time.Time](ctx, c.Store, retrainedKey)
	if err != nil {
		return err
	}
	period := models.present
	if !last.IsZero() && last.Before(period.Start) {
		period = period.Cadence.PeriodOf(last).Add(1)
	}
	for ; !period.Start.After(models.present.Start); period = period.Add(1) {
		if _, err := models.of(ctx, period); err != nil {
			return err
		}
	}
	tally.Read, tally.Written, tally.Note = models.digestsRead, models.learnt, models.note
	if last.Equal(models.present.Start) {
		return nil
	}
	return store.Save(ctx, c.Store, retrainedKey, models.present.Start)
}

// periodModels finds each period's model, and learns it if it has none. It serves one run.
type periodModels struct {
	*Connector
	present scoring.Period
	priors  *risk.Model
	// profileID is part of each pointer's id, so that an edited profile gets models of its own.
	profileID string
	pinned    *risk.Model
	// Runs go through periods in order, so these keep only what the next may need.
	latest      scoring.Period
	latestModel *risk.Model
	taught      map[scoring.Period][]Lesson
	teacher     *Teacher

	digestsRead, learnt int
	// note says what became of the latest classifier.
	note string
}

func (c *Connector) newPeriodModels(ctx context.Context) (*periodModels, error) {
	m := &periodModels{Connector: c, present: c.settings.Learning.Period.PeriodOf(c.Now()), taught: map[scoring.Period][]Lesson{}}
	var err error
	if m.priors, err = c.Profile.Learn(nil); err != nil {
		return nil, err
	}
	if m.profileID, err = m.priors.ProfileID(); err != nil {
		return nil, err
	}
	pin, err := c.Pinned(ctx)
	if pin != "" {
		m.pinned, err = c.Model(ctx, pin)
	}
	return m, err
}

// scoring returns the model for an analysis of that time. One with no time, or from the future,
// gets the present period's: a later period must not be learnt before its history is there.
func (m *periodModels) scoring(ctx context.Context, at time.Time) (*risk.Model, error) {
	switch {
	case m.pinned != nil:
		return m.pinned, nil
	case at.IsZero() || at.After(m.present.Start):
		return m.of(ctx, m.present)
	}
	return m.of(ctx, m.present.Cadence.PeriodOf(at))
}

func (m *periodModels) of(ctx context.Context, period scoring.Period) (model *risk.Model, err error) {
	if m.latestModel != nil && m.latest == period {
		return m.latestModel, nil
	}
	if model, err = m.stored(ctx, period); err == nil && model == nil {
		model, err = m.establish(ctx, period)
	}
	m.latest, m.latestModel = period, model
	return model, err
}

func (m *periodModels) pointerID(period scoring.Period) string {
	return period.String() + "-" + m.profileID
}

// stored returns nil if the period has no model yet.
func (m *periodModels) stored(ctx context.Context, period scoring.Period) (*risk.Model, error) {
	pointer, err := store.GetOne[document.Period](ctx, m.Store, "periods", m.pointerID(period))
	if pointer.Doc == nil {
		return nil, err
	}
	return m.Model(ctx, pointer.Doc.Malrisk.Model.ID)
}

// establish learns a period's model. The pointer comes last and is create-only: if another
// replica's was first, that one stands.
func (m *periodModels) establish(ctx context.Context, period scoring.Period) (*risk.Model, error) {
	before, err := m.stored(ctx, period.Add(-1))
	if err != nil {
		return nil, err
	}
	if before == nil {
		before = m.priors
	}
	model, err := m.learn(ctx, period, before)
	if err != nil {
		return nil, err
	}
	pointer := document.NewPeriod(m.pointerID(period), period, model, before)
	if err := m.saveModel(ctx, model, m.priors, period.Start); err != nil {
		return nil, err
	}
	if err := store.Put(ctx, m.Store, document.NewWeights(pointer, model)...); err != nil {
		return nil, err
	}
	created, err := store.Create(ctx, m.Store, pointer)
	if m.learnt += created; err != nil {
		return nil, err
	}
	if created == 1 {
		return model, m.Store.Refresh(ctx, "models", "periods", "weights")
	}
	if model, err = m.stored(ctx, period); err != nil {
		return nil, err
	}
	return model, store.Put(ctx, m.Store, document.NewWeights(pointer, model)...)
}

// learn trains on the periods before period.
func (m *periodModels) learn(ctx context.Context, period scoring.Period, before *risk.Model) (model *risk.Model, err error) {
	if m.teacher == nil {
		if m.teacher, err = m.NewTeacher(m.settings.Learning); err != nil {
			return nil, err
		}
		if err := m.Store.Refresh(ctx, "digests"); err != nil {
			return nil, err
		}
	}
	first := period.Add(-m.settings.Learning.History)
	maps.DeleteFunc(m.taught, func(kept scoring.Period, _ []Lesson) bool { return kept.Start.Before(first.Start) })
	var history []Lesson
	for past := first; past != period; past = past.Add(1) {
		if _, read := m.taught[past]; !read {
			if m.taught[past], err = m.lessons(ctx, m.teacher, elastic.During(past.Start, past.End())); err != nil {
				return nil, err
			}
			m.digestsRead += len(m.taught[past])
		}
		history = append(history, m.taught[past]...)
	}
	model, m.note, err = m.teacher.learnFor(ctx, period, m.present, history, before)
	return model, err
}
