package elastic

import (
	"context"
	"strconv"
	"time"

	"github.com/goccy/go-json"
)

// groupsPage is large, since the engine goes through every matching document for each page, but
// under its limit on buckets.
const groupsPage = 25_000

// Values returns the distinct values of a keyword or address field among the matching documents, in no order.
func (c *Client) Values(ctx context.Context, indices []string, query Object, field string) (values []string, err error) {
	var answer struct {
		LeftOut int `json:"sum_other_doc_count"`
		Buckets []struct{ Key string }
	}
	// With this hint the engine does not first number every value in the index, as it must to give pages.
	terms := Object{"field": field, "size": groupsPage, "shard_size": groupsPage, "execution_hint": "map"}
	if err := c.aggregate(ctx, indices, query, Object{"terms": terms}, &answer); err != nil {
		return nil, err
	}
	if answer.LeftOut > 0 {
		err = c.Groups(ctx, indices, query, []string{field}, func(g Group) { values = append(values, g.Values[0]) })
		return values, err
	}
	for _, bucket := range answer.Buckets {
		values = append(values, bucket.Key)
	}
	return values, nil
}

// Group is the documents that have the same values in some fields.
type Group struct {
	Values []string
	// First and Last are their earliest and latest @timestamp.
	First, Last time.Time
}

// Groups passes take each group of the matching documents, by keyword or address fields.
func (c *Client) Groups(ctx context.Context, indices []string, query Object, fields []string, take func(Group)) error {
	var sources []Object
	for i, field := range fields {
		sources = append(sources, Object{strconv.Itoa(i): Object{"terms": Object{"field": field}}})
	}
	type group struct {
		Key         map[int]string
		First, Last struct{ Value float64 }
	}
	times := Object{"first": Object{"min": Object{"field": "@timestamp"}}, "last": Object{"max": Object{"field": "@timestamp"}}}
	return eachBucket(ctx, c, indices, query, sources, groupsPage, times, func(g group) {
		values := make([]string, len(fields))
		for i := range values {
			values[i] = g.Key[i]
		}
		take(Group{values, time.UnixMilli(int64(g.First.Value)).UTC(), time.UnixMilli(int64(g.Last.Value)).UTC()})
	})
}

// Grouping picks one document for each value of Field in each Interval: the first by Sort.
type Grouping struct {
	Field    string
	Interval time.Duration
	Sort     any
}

// FirstsPage is how many documents Firsts asks for at a time.
const FirstsPage = 1000

// Firsts passes take the source of each group's first document.
func (c *Client) Firsts(ctx context.Context, indices []string, query Object, by Grouping, take func(source []byte)) error {
	type group struct {
		First struct {
			Hits struct {
				Hits [1]struct {
					Source json.RawMessage `json:"_source"`
				}
			}
		}
	}
	sources := []Object{{"time": Object{"date_histogram": histogram(by.Interval)}}, {"value": Object{"terms": Object{"field": by.Field}}}}
	first := Object{"first": Object{"top_hits": Object{"size": 1, "sort": []any{by.Sort}}}}
	return eachBucket(ctx, c, indices, query, sources, FirstsPage, first, func(g group) { take(g.First.Hits.Hits[0].Source) })
}

// eachBucket pages through a composite aggregation.
func eachBucket[T any](ctx context.Context, c *Client, indices []string, query Object, sources []Object, page int, measures Object, take func(T)) error {
	composite := Object{"size": page, "sources": sources}
	for {
		var answer struct {
			After   json.RawMessage `json:"after_key"`
			Buckets []T
		}
		err := c.aggregate(ctx, indices, query, Object{"composite": composite, "aggs": measures}, &answer)
		for _, bucket := range answer.Buckets {
			take(bucket)
		}
		if err != nil || len(answer.Buckets) < page {
			return err
		}
		composite["after"] = answer.After
	}
}
