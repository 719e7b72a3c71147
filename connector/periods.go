package connector

import (
	"cmp"
	"context"
	"fmt"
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
		if err = m.prepare(ctx); err == nil {
			model, err = m.establish(ctx, period)
		}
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

// before returns the previous period's model, or the priors if that period had neither a model nor
// an analysis. Learning it first makes each model the same in whatever order periods are asked for.
func (m *periodModels) before(ctx context.Context, period scoring.Period) (*risk.Model, error) {
	previous := period.Add(-1)
	if model, err := m.stored(ctx, previous); model != nil || err != nil {
		return model, err
	}
	analyses, err := m.Store.Client.Count(ctx, []string{m.Store.Alias("digests")}, elastic.During(previous.Start, period.Start))
	if analyses == 0 || err != nil {
		return m.priors, err
	}
	return m.establish(ctx, previous)
}

// establish learns a period's model. The pointer comes last and is create-only: if another
// replica's was first, that one stands.
func (m *periodModels) establish(ctx context.Context, period scoring.Period) (*risk.Model, error) {
	before, err := m.before(ctx, period)
	if err != nil {
		return nil, err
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
	if created == 0 {
		if model, err = m.stored(ctx, period); model == nil {
			return nil, cmp.Or(err, fmt.Errorf("the model of %s was deleted as it was made", period))
		}
		err = store.Put(ctx, m.Store, document.NewWeights(pointer, model)...)
	}
	return model, cmp.Or(err, m.Store.Refresh(ctx, "models", "periods", "weights"))
}

// prepare is done once, when a run first has a period to learn.
func (m *periodModels) prepare(ctx context.Context) (err error) {
	if m.teacher != nil {
		return nil
	}
	if m.teacher, err = m.NewTeacher(m.settings.Learning); err != nil {
		return err
	}
	return m.Store.Refresh(ctx, "digests")
}

// learn trains on the periods before period.
func (m *periodModels) learn(ctx context.Context, period scoring.Period, before *risk.Model) (model *risk.Model, err error) {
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
