package connector

import (
	"context"
	"maps"
	"slices"

	"malrisk/connector/document"
	"malrisk/connector/elastic"
	"malrisk/connector/store"
	"malrisk/scoring"
	"malrisk/scoring/risk"
)

// StoredResults returns the results that match a query. Without evidence they are far smaller.
func (c *Connector) StoredResults(ctx context.Context, query elastic.Object, evidence bool) (results []*document.Sample, err error) {
	search := elastic.Object{"size": 1000, "query": query, "sort": []string{"@timestamp", "event.id"}}
	if !evidence {
		search["_source"] = elastic.Object{"excludes": []string{"malrisk.activities", "malrisk.category.beliefs", "event.reason", "threat"}}
	}
	err = store.Scan(ctx, c.Store, "samples", search, func(page []store.Stored[document.Sample]) error {
		results = append(results, store.Docs(page)...)
		return nil
	})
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

// ReduceDigests returns what reduce makes of each sample whose digest matches a query.
func ReduceDigests[T any](ctx context.Context, c *Connector, query elastic.Object, reduce func(*scoring.Sample) T) (reduced []T, err error) {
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
