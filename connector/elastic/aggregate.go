package elastic

import (
	"context"
	"encoding/json"
	"fmt"
	"time"
)

// aggregate decodes the result of one aggregation, and leaves into alone when no index matches.
func (c *Client) aggregate(ctx context.Context, indices []string, query, aggregation Object, into any) error {
	page, err := c.Search(ctx, Search{Indices: indices, Body: Object{
		"size": 0, "track_total_hits": false, "query": query, "aggs": Object{"only": aggregation},
	}})
	if err != nil || page.Aggregations == nil {
		return err
	}
	return json.Unmarshal(page.Aggregations, &struct{ Only any }{into})
}

// Newest returns the latest @timestamp among the matching documents, or the zero time.
func (c *Client) Newest(ctx context.Context, indices []string, query Object) (time.Time, error) {
	page, err := c.Search(ctx, Search{Indices: indices, Body: Object{
		"size": 1, "track_total_hits": false, "_source": false, "query": query,
		"docvalue_fields": Columns{Dates: []string{"@timestamp"}}.DocValues(),
		"sort":            []Object{{"@timestamp": Object{"order": "desc", "unmapped_type": "date", "numeric_type": "date"}}},
	}})
	if err != nil || len(page.Hits) == 0 {
		return time.Time{}, err
	}
	var fields map[string][1]json.Number
	if err := json.Unmarshal(page.Hits[0].Fields, &fields); err != nil {
		return time.Time{}, fmt.Errorf("%s: @timestamp is not a date: %w", page.Hits[0].Index, err)
	}
	millis, err := fields["@timestamp"][0].Float64()
	return time.UnixMilli(int64(millis)).UTC(), err
}

func histogram(interval time.Duration) Object {
	return Object{"field": "@timestamp", "fixed_interval": fmt.Sprintf("%ds", int(interval.Seconds()))}
}

// bucket is how many documents an interval has and, if asked for, the sum of their sequence numbers.
type bucket struct {
	Key    int64
	Count  int `json:"doc_count"`
	Writes struct{ Value float64 }
}

func (c *Client) buckets(ctx context.Context, indices []string, query Object, interval time.Duration, measures Object) ([]bucket, error) {
	var answer struct{ Buckets []bucket }
	intervals := histogram(interval)
	intervals["min_doc_count"] = 1
	err := c.aggregate(ctx, indices, query, Object{"date_histogram": intervals, "aggs": measures}, &answer)
	return answer.Buckets, err
}

// Counts returns the number of matching documents in each interval that has any, by its start in
// epoch seconds.
func (c *Client) Counts(ctx context.Context, indices []string, query Object, interval time.Duration) (map[int64]int, error) {
	buckets, err := c.buckets(ctx, indices, query, interval, Object{})
	counts := map[int64]int{}
	for _, b := range buckets {
		counts[b.Key/1000] = b.Count
	}
	return counts, err
}

// Fingerprints is Counts with, for each interval, a text that any write of a matching document changes.
func (c *Client) Fingerprints(ctx context.Context, indices []string, query Object, interval time.Duration) (map[int64]string, error) {
	buckets, err := c.buckets(ctx, indices, query, interval, Object{"writes": Object{"sum": Object{"field": "_seq_no"}}})
	prints := map[int64]string{}
	for _, b := range buckets {
		prints[b.Key/1000] = fmt.Sprintf("%d:%.0f", b.Count, b.Writes.Value)
	}
	return prints, err
}

// valuesPage is under the engine's limit on buckets.
const valuesPage = 50_000

// Values returns the distinct values of a keyword or address field among the matching documents, in no order.
func (c *Client) Values(ctx context.Context, indices []string, query Object, field string) ([]string, error) {
	return c.values(ctx, indices, query, field, 0, 1)
}

// values asks for one part of the values, by their hash, and for smaller parts if it is too large.
// A composite aggregation would go through every document again for each page.
func (c *Client) values(ctx context.Context, indices []string, query Object, field string, part, parts int) (values []string, err error) {
	var answer struct {
		LeftOut int `json:"sum_other_doc_count"`
		Buckets []struct{ Key string }
	}
	// Without the hint the engine would first number every value in the index.
	terms := Object{"field": field, "size": valuesPage, "shard_size": valuesPage, "execution_hint": "map"}
	if parts > 1 {
		terms["include"] = Object{"partition": part, "num_partitions": parts}
	}
	if err := c.aggregate(ctx, indices, query, Object{"terms": terms}, &answer); err != nil {
		return nil, err
	}
	if answer.LeftOut == 0 {
		for _, bucket := range answer.Buckets {
			values = append(values, bucket.Key)
		}
		return values, nil
	}
	const fold = 4
	for i := range fold {
		more, err := c.values(ctx, indices, query, field, part+i*parts, fold*parts)
		if err != nil {
			return nil, err
		}
		values = append(values, more...)
	}
	return values, nil
}

// Grouping picks one document for each value of Field in each Interval: the first by Sort.
type Grouping struct {
	Field    string
	Interval time.Duration
	Sort     any
}

// eachGroup pages through a composite aggregation whose buckets have one more aggregation, "first".
func eachGroup[T any](ctx context.Context, c *Client, indices []string, query Object, sources []Object, first Object, take func(value string, first T)) error {
	const pageSize = 1000
	groups := Object{"size": pageSize, "sources": sources}
	for {
		var answer struct {
			After   json.RawMessage `json:"after_key"`
			Buckets []struct {
				Key   struct{ Value string }
				First T
			}
		}
		err := c.aggregate(ctx, indices, query, Object{"composite": groups, "aggs": Object{"first": first}}, &answer)
		for _, bucket := range answer.Buckets {
			take(bucket.Key.Value, bucket.First)
		}
		if err != nil || len(answer.Buckets) < pageSize {
			return err
		}
		groups["after"] = answer.After
	}
}

func byValue(field string) Object { return Object{"value": Object{"terms": Object{"field": field}}} }

// Firsts passes take the source of each group's first document.
func (c *Client) Firsts(ctx context.Context, indices []string, query Object, by Grouping, take func(source []byte)) error {
	type top struct {
		Hits struct {
			Hits [1]struct {
				Source json.RawMessage `json:"_source"`
			}
		}
	}
	sources := []Object{{"time": Object{"date_histogram": histogram(by.Interval)}}, byValue(by.Field)}
	first := Object{"top_hits": Object{"size": 1, "sort": []any{by.Sort}}}
	return eachGroup(ctx, c, indices, query, sources, first, func(_ string, first top) { take(first.Hits.Hits[0].Source) })
}

// Earliest passes take each value of a field, with its first @timestamp among the matching documents.
func (c *Client) Earliest(ctx context.Context, indices []string, query Object, field string, take func(string, time.Time)) error {
	first := Object{"min": Object{"field": "@timestamp"}}
	return eachGroup(ctx, c, indices, query, []Object{byValue(field)}, first, func(value string, first struct{ Value float64 }) {
		take(value, time.UnixMilli(int64(first.Value)))
	})
}
