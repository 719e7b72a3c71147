package store

import (
	"context"
	"fmt"
	"strings"
	"time"

	"malrisk/connector/elastic"
	"malrisk/scoring"
)

// DeleteBefore deletes a kind's monthly indices that ended by cutoff or, where it has one index,
// the documents written before then. It returns how many of either.
func (s *Store) DeleteBefore(ctx context.Context, kind string, cutoff time.Time) (deleted int, err error) {
	present := s.Ref(kind, scoring.Month(time.Now()), "").Index
	if present == s.Ref(kind, "", "").Index {
		return s.deleteMatching(ctx, present, elastic.Range("event.ingested", elastic.Object{"lt": cutoff}), nil)
	}
	// The alias would vanish with its last index.
	if err := s.Client.CreateIndex(ctx, present, nil); err != nil {
		return 0, err
	}
	existing, err := s.ownIndices(ctx)
	if err != nil {
		return 0, err
	}
	for _, name := range existing[kind] {
		month, notMonthly := time.Parse("2006.01", strings.TrimPrefix(name, s.Alias(kind)+"-"))
		if notMonthly != nil || month.AddDate(0, 1, 0).After(cutoff) || name == present {
			continue
		}
		if err := s.Client.DeleteIndex(ctx, name); err != nil {
			return deleted, fmt.Errorf("deleting %s: %w", name, err)
		}
		deleted++
	}
	return deleted, nil
}

// DeleteOthers deletes the documents that match a query, but for those whose ids are kept.
func (s *Store) DeleteOthers(ctx context.Context, kind string, query elastic.Object, kept map[string]bool) error {
	_, err := s.deleteMatching(ctx, s.Alias(kind), query, kept)
	return err
}

func (s *Store) deleteMatching(ctx context.Context, index string, query elastic.Object, kept map[string]bool) (deleted int, err error) {
	search := elastic.Search{Indices: []string{index}, Body: elastic.Object{"size": 5000, "_source": false, "query": query}}
	err = s.Client.Scan(ctx, search, func(hits []elastic.Hit) error {
		var writes []*elastic.Write
		for _, hit := range hits {
			if !kept[hit.ID] {
				writes = append(writes, &elastic.Write{Action: elastic.Delete, Ref: hit.Ref})
			}
		}
		landed, err := s.Write(ctx, writes)
		deleted += landed
		return err
	})
	return deleted, err
}
