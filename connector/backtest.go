package connector

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"malrisk/connector/document"
	"malrisk/connector/elastic"
	"malrisk/connector/store"
	"malrisk/scoring"
	"malrisk/scoring/classify"
	"malrisk/scoring/cluster"
	"malrisk/scoring/risk"
)

// StoredResults returns the results of the analyses that started in a span, oldest first. Without
// evidence they are far smaller.
func (c *Connector) StoredResults(ctx context.Context, from, to time.Time, evidence bool) (results []*document.Sample, err error) {
	search := elastic.Object{"size": 1000, "query": elastic.During(from, to), "sort": []string{"@timestamp", "event.id"}}
	if !evidence {
		search["_source"] = elastic.Object{"excludes": []string{"malrisk.activities", "malrisk.category.beliefs", "event.reason", "threat"}}
	}
	err = store.Scan(ctx, c.Store, "samples", search, func(page []store.Stored[document.Sample]) error {
		results = append(results, store.Docs(page)...)
		return nil
	})
	if err == nil && len(results) == 0 {
		err = fmt.Errorf("%s has no result from %s to %s: widen --from, or start \"malrisk run\"",
			c.Store.Alias("samples"), from.Format(time.RFC3339), to.Format(time.RFC3339))
	}
	return results, err
}

// ModelsBehind takes results in order of time, and returns the model that scored the last of each period.
func (c *Connector) ModelsBehind(ctx context.Context, results []*document.Sample) (models []risk.PeriodModel, err error) {
	ids := map[scoring.Period]string{}
	for _, result := range results {
		ids[c.settings.Learning.Period.PeriodOf(result.Timestamp)] = result.Malrisk.Model.ID
	}
	for _, period := range slices.SortedFunc(maps.Keys(ids), func(a, b scoring.Period) int { return a.Start.Compare(b.Start) }) {
		model, err := c.Model(ctx, ids[period])
		if err != nil {
			return nil, err
		}
		models = append(models, risk.PeriodModel{Period: period, Model: model})
	}
	return models, nil
}

// StoredExamples returns what toExample makes of each analysis that started in a span.
func (c *Connector) StoredExamples(ctx context.Context, from, to time.Time, toExample func(*scoring.Sample) classify.Example) ([]classify.Example, error) {
	return reduceDigests(ctx, c, elastic.During(from, to), toExample)
}

// StoredItems returns what the map of clusters needs of some results.
func (c *Connector) StoredItems(ctx context.Context, results []*document.Sample) ([]cluster.Item, error) {
	ids := make([]string, len(results))
	for i, result := range results {
		ids[i] = result.Event.ID
	}
	return reduceDigests(ctx, c, elastic.Terms("event.id", ids), MapItem)
}

// MapItem is what the map of clusters needs of a sample. A page is drawn alike whatever the settings.
func MapItem(sample *scoring.Sample) cluster.Item { return cluster.NewItem(sample, cluster.Defaults()) }

// reduceDigests returns what reduce makes of each sample whose digest matches a query.
func reduceDigests[T any](ctx context.Context, c *Connector, query elastic.Object, reduce func(*scoring.Sample) T) (reduced []T, err error) {
	err = c.ScanDigests(ctx, query, func(digests []*document.Digest) error {
		for _, digest := range digests {
			sample, err := digest.Unpack()
			if err != nil {
				return err
			}
			reduced = append(reduced, reduce(sample))
		}
		return nil
	})
	return reduced, err
}
