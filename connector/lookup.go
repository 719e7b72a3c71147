package connector

import (
	"context"
	"strings"

	"malrisk/connector/document"
	"malrisk/connector/elastic"
	"malrisk/connector/store"
)

// Results returns the newest results for a hash, a trace's id or an analysis's id.
func (c *Connector) Results(ctx context.Context, name string) ([]*document.Sample, error) {
	matches := []elastic.Object{elastic.Term("malrisk.id", name)}
	for _, field := range []string{"event.id", "file.hash.md5", "file.hash.sha1", "file.hash.sha256"} {
		matches = append(matches, elastic.Term(field, strings.ToLower(name)))
	}
	return store.Search[document.Sample](ctx, c.Store, "samples", elastic.Object{
		"size": 10, "query": elastic.Any(matches...), "sort": []elastic.Object{{"@timestamp": elastic.Object{"order": "desc"}}},
	})
}
