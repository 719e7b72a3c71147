package connector

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"path"
	"strings"
	"time"

	"malrisk/connector/config"
	"malrisk/connector/elastic"
	"malrisk/connector/estate"
	"malrisk/connector/job"
	"malrisk/connector/source"
	"malrisk/connector/store"
	"malrisk/mappings"
)

// Connector works on a cluster.
type Connector struct {
	*Scorer
	Store     *store.Store
	Runner    *job.Runner
	settings  *config.Config
	baselines estate.BaselineCache
	// Now is the clock that decides periods and what is history.
	Now func() time.Time
}

// New returns a connector without contacting the cluster.
func New(settings *config.Config, log *slog.Logger) (*Connector, error) {
	client, err := elastic.New(settings.Elasticsearch)
	if err != nil {
		return nil, err
	}
	scorer, err := NewScorer(settings)
	if err != nil {
		return nil, err
	}
	// A faulty file of verdicts should stop the start, not next week's retraining.
	if _, err := scorer.NewTeacher(settings.Learning); err != nil {
		return nil, err
	}
	scorer.engineURL = client.Address()
	own := &store.Store{Client: client, Prefix: settings.Index.Prefix, LeaseLife: settings.Schedule.Lease}
	c := &Connector{Scorer: scorer, Store: own, Runner: &job.Runner{Store: own, Log: log}, settings: settings, Now: time.Now}
	return c, c.refuseOwnOutput()
}

// Sources lists the index patterns that the connector reads.
func (c *Connector) Sources() []source.Patterns {
	return []source.Patterns{
		{Setting: "reports.indices", List: c.settings.Reports.Indices, Chosen: c.settings.Reports.Chosen},
		{Setting: "events.indices", List: c.settings.Events.Indices, Chosen: c.settings.Events.Chosen},
	}
}

func (c *Connector) refuseOwnOutput() error {
	for _, patterns := range c.Sources() {
		for _, pattern := range patterns.List {
			for _, index := range mappings.Indices() {
				own := c.Store.Ref(index.Name, "2000.01", "").Index
				if matches, _ := path.Match(pattern, own); matches || pattern == c.Store.Alias(index.Name) {
					return fmt.Errorf("%s: %q also matches malrisk's own %s; narrow it, or change index.prefix", patterns.Setting, pattern, own)
				}
			}
		}
	}
	return nil
}

// CheckSources fails when there is nothing to read, which would otherwise look like a quiet day.
func (c *Connector) CheckSources(ctx context.Context) error {
	var tried []string
	anyMatched := false
	for _, patterns := range c.Sources() {
		matched, err := patterns.Match(ctx, c.Store.Client)
		if err != nil {
			return err
		}
		anyMatched, tried = anyMatched || matched, append(tried, patterns.List...)
	}
	if anyMatched {
		return nil
	}
	// A site that sends its reports with "ingest" has no source index.
	if ingested, err := store.Load[bool](ctx, c.Store, ingestedKey); ingested || err != nil {
		return err
	}
	return fmt.Errorf("no index matches %s: set reports.indices or events.indices, or send report files with \"malrisk ingest\"",
		cmp.Or(strings.Join(tried, ", "), "an empty list of patterns"))
}
