package source

import (
	"context"
	"encoding/json"
	"fmt"
	"strconv"

	"malrisk/connector/elastic"
)

// Checkpoint has a mark for each shard whose reports are all accounted for.
type Checkpoint map[string]Mark

// Mark sums up the sequence numbers of a shard's reports. Every write takes a higher number than
// any before it, so no addition, overwrite or deletion leaves the mark as it was, whatever the
// report's own timestamps say.
type Mark struct {
	Count int64 `json:"count"`
	Sum   int64 `json:"sum"`
	Max   int64 `json:"max"`
}

// Shard is one shard of a source index, with its present mark.
type Shard struct {
	Key, Index string
	Mark       Mark
	number     int
}

// Start is the mark of a shard of which nothing has been listed.
var Start = Mark{Max: -1}

// GrewFrom reports whether listing from an earlier mark may be enough. It was not if that ends on
// another mark than the shard's: a report was overwritten or deleted, or became visible after a later one.
func (s Shard) GrewFrom(earlier Mark) bool { return earlier.Count > 0 && earlier.Max < s.Mark.Max }

// Shards returns each shard that holds reports. The engine caches the answer for a shard until
// that changes, so a run with nothing new costs it next to nothing.
func (s *Source) Shards(ctx context.Context) (shards []Shard, err error) {
	for number, covered := 0, 0; covered < s.shards; number++ {
		found, searched, err := s.shardsNumbered(ctx, number)
		if err != nil {
			return nil, err
		}
		if searched == 0 {
			return nil, fmt.Errorf("%w: the source indices changed while they were listed", elastic.ErrPartial)
		}
		shards, covered = append(shards, found...), covered+searched
	}
	return shards, nil
}

func (s *Source) preference(number int) string {
	if s.shards <= len(s.uuids) {
		return ""
	}
	return "_shards:" + strconv.Itoa(number)
}

func (s *Source) shardsNumbered(ctx context.Context, number int) (shards []Shard, searched int, err error) {
	const pageSize = 1000
	composite := elastic.Object{"size": pageSize, "sources": []elastic.Object{{"index": elastic.Object{"terms": elastic.Object{"field": "_index"}}}}}
	marks := elastic.Object{"composite": composite, "aggs": elastic.Object{"numbers": elastic.Object{"stats": elastic.Object{"field": "_seq_no"}}}}
	for {
		page, err := s.client.Search(ctx, elastic.Search{Indices: s.patterns, Preference: s.preference(number), Body: elastic.Object{
			"size": 0, "track_total_hits": false, "query": Reports(), "aggs": elastic.Object{"marks": marks},
		}})
		if err != nil || page.Shards == 0 {
			return nil, 0, err
		}
		var answer struct {
			Marks struct {
				After   any `json:"after_key"`
				Buckets []struct {
					Key     struct{ Index string }
					Numbers struct{ Count, Sum, Max float64 }
				}
			}
		}
		if err := json.Unmarshal(page.Aggregations, &answer); err != nil {
			return nil, 0, fmt.Errorf("reading the shards' marks: %w", err)
		}
		for _, bucket := range answer.Marks.Buckets {
			// An index made since Open waits for the next run.
			if uuid, known := s.uuids[bucket.Key.Index]; known {
				mark := Mark{int64(bucket.Numbers.Count), int64(bucket.Numbers.Sum), int64(bucket.Numbers.Max)}
				shards = append(shards, Shard{uuid + "/" + strconv.Itoa(number), bucket.Key.Index, mark, number})
			}
		}
		if composite["after"] = answer.Marks.After; len(answer.Marks.Buckets) < pageSize {
			return shards, page.Shards, nil
		}
	}
}
