package connector

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"malrisk/connector/document"
	"malrisk/connector/elastic"
	"malrisk/connector/store"
	"malrisk/scoring/risk"
)

const pinKey = "pin"

// Model returns the stored model of that id.
func (c *Connector) Model(ctx context.Context, id string) (*risk.Model, error) {
	stored, err := store.GetOne[document.Model](ctx, c.Store, "models", id)
	if stored.Doc == nil {
		return nil, cmp.Or(err, fmt.Errorf("model %s is not in %s", id, c.Store.Alias("models")))
	}
	model, err := risk.DecodeModel(stored.Doc.Malrisk.Content)
	if err != nil {
		return nil, fmt.Errorf("model %s: %w", id, err)
	}
	return model, nil
}

func (c *Connector) saveModel(ctx context.Context, model, priors *risk.Model, created time.Time) error {
	doc, err := document.NewModel(model, priors, created)
	if err == nil {
		_, err = store.Create(ctx, c.Store, doc)
	}
	return err
}

// Train learns and stores a model from the digests in a span of time. It scores nothing until it
// is pinned.
func (c *Connector) Train(ctx context.Context, from, to time.Time) (model *risk.Model, note string, err error) {
	teacher, err := c.NewTeacher(c.settings.Learning)
	if err != nil {
		return nil, "", err
	}
	if err := c.Store.Install(ctx); err != nil {
		return nil, "", err
	}
	if err := c.Store.Refresh(ctx, "digests"); err != nil {
		return nil, "", err
	}
	lessons, err := c.lessons(ctx, teacher, elastic.During(from, to))
	if err != nil {
		return nil, "", err
	}
	if len(lessons) == 0 {
		return nil, "", fmt.Errorf("%s holds no analysis from %s to %s: collect some with \"malrisk run --once\", or give --from",
			c.Store.Alias("digests"), from.Format(time.RFC3339), to.Format(time.RFC3339))
	}
	if model, note, err = teacher.Learn(ctx, lessons, nil); err != nil {
		return nil, "", err
	}
	return model, note, c.keepModel(ctx, model)
}

func (c *Connector) keepModel(ctx context.Context, model *risk.Model) error {
	priors, err := model.Profile.Learn(nil)
	if err != nil {
		return err
	}
	if err := c.saveModel(ctx, model, priors, c.Now()); err != nil {
		return err
	}
	return c.Store.Refresh(ctx, "models")
}

// Pin makes a model score all new work, whatever its period.
func (c *Connector) Pin(ctx context.Context, model *risk.Model) error {
	if err := c.Store.Install(ctx); err != nil {
		return err
	}
	if err := c.keepModel(ctx, model); err != nil {
		return err
	}
	return store.Save(ctx, c.Store, pinKey, model.ID)
}

// Unpin returns new work to each period's own model.
func (c *Connector) Unpin(ctx context.Context) error {
	if pin, err := c.Pinned(ctx); pin == "" {
		return err
	}
	return store.Save(ctx, c.Store, pinKey, "")
}

// Pinned returns the pinned model's id, if there is one.
func (c *Connector) Pinned(ctx context.Context) (string, error) {
	return store.Load[string](ctx, c.Store, pinKey)
}

// Listed is a stored model, once for each period that it serves.
type Listed struct {
	document.ModelSummary
	// Period is empty for a model that was trained or pinned by hand.
	Period string    `json:"period,omitempty"`
	Time   time.Time `json:"time"`
	Pinned bool      `json:"pinned"`
	// written orders the pointers that different profiles have for one period.
	written time.Time
}

// Models lists the stored models, oldest first.
func (c *Connector) Models(ctx context.Context) (listed []Listed, err error) {
	pin, err := c.Pinned(ctx)
	if err != nil {
		return nil, err
	}
	serving := map[string]bool{}
	for _, kind := range []string{"periods", "models"} {
		// A model's document reads as a pointer with no period.
		search := elastic.Object{"size": 500, "_source": elastic.Object{"excludes": []string{"malrisk.content"}}}
		err := store.Scan(ctx, c.Store, kind, search, func(page []store.Stored[document.Period]) error {
			for _, doc := range store.Docs(page) {
				if info := doc.Malrisk; info.Period != "" || !serving[info.Model.ID] {
					listed = append(listed, Listed{info.Model, info.Period, doc.Timestamp, info.Model.ID == pin, doc.Event.Ingested})
					serving[info.Model.ID] = true
				}
			}
			return nil
		})
		if err != nil {
			return nil, err
		}
	}
	slices.SortFunc(listed, func(a, b Listed) int { return cmp.Or(a.Time.Compare(b.Time), a.written.Compare(b.written)) })
	return listed, nil
}

// The names that FindModel takes beside ids and periods.
const (
	// CurrentModel is the pinned model, or else the newest period's.
	CurrentModel = "current"
	// PreviousModel is the newest period's model that differs from the current one.
	PreviousModel = "previous"
)

// FindModel returns the model named by its id or the start of it, a period, CurrentModel or PreviousModel.
func (c *Connector) FindModel(ctx context.Context, name string) (*risk.Model, error) {
	listed, err := c.Models(ctx)
	if err != nil {
		return nil, err
	}
	if len(listed) == 0 {
		return nil, errors.New("the cluster holds no model yet: \"malrisk run --once\" makes the first")
	}
	slices.Reverse(listed)
	current := listed[max(0, slices.IndexFunc(listed, func(l Listed) bool { return l.Period != "" }))]
	if pinned := slices.IndexFunc(listed, func(l Listed) bool { return l.Pinned }); pinned >= 0 {
		current = listed[pinned]
	}
	var ids []string
	for _, entry := range listed {
		switch {
		case name == CurrentModel:
			return c.Model(ctx, current.ID)
		case strings.EqualFold(entry.Period, name) && name != "", name == PreviousModel && entry.Period != "" && entry.ID != current.ID:
			return c.Model(ctx, entry.ID)
		case strings.HasPrefix(entry.ID, strings.ToLower(name)) && !slices.Contains(ids, entry.ID):
			ids = append(ids, entry.ID)
		}
	}
	if name == PreviousModel {
		return nil, fmt.Errorf("every period so far has the model %s: there was too little history to learn from", current.ID)
	}
	if len(ids) != 1 {
		return nil, fmt.Errorf("%q names %d stored models; \"malrisk model list\" shows their ids and periods", name, len(ids))
	}
	return c.Model(ctx, ids[0])
}
