package estate

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"syscall"
	"time"

	"malrisk/connector/beats"
	"malrisk/connector/elastic"
	"malrisk/connector/files"
	"malrisk/connector/flowmeter"
	"malrisk/scoring"
	"malrisk/scoring/intrusion"
)

// labelled says where the flows to learn from are.
type labelled struct {
	files []files.File
	// matched is the days from which the query's flows are taken.
	matched span
}

// maxLabelled bounds the flows that a query puts in memory. Older days are left out.
const maxLabelled = 1_000_000

func (r *flowsRun) labelledQuery() elastic.Object {
	return elastic.All(flowQuery, elastic.Object{"query_string": elastic.Object{"query": r.Settings.Flows.Query}})
}

// findLabelled fails on a path that is missing: training without it would replace a good model by a worse.
func (r *flowsRun) findLabelled(ctx context.Context) (found labelled, err error) {
	found.files = files.Find(r.Settings.Flows.Train, flowmeter.Endings, func(cause error) { err = errors.Join(err, cause) })
	if err != nil {
		return found, fmt.Errorf("flows.train: %w", err)
	}
	if r.Settings.Flows.Query == "" || r.cluster == nil {
		return found, nil
	}
	days, err := r.cluster.client.Counts(ctx, r.cluster.indices, r.labelledQuery(), day)
	if err != nil {
		return found, fmt.Errorf("flows.query: %w", err)
	}
	found.matched, err = newestDays(days)
	return found, err
}

func newestDays(counts map[int64]int) (newest span, err error) {
	for i, start := range slices.Backward(slices.Sorted(maps.Keys(counts))) {
		from := time.Unix(start, 0).UTC()
		if i == len(counts)-1 {
			newest.to = from.Add(day)
		}
		if newest.count+counts[start] > maxLabelled {
			if newest.count == 0 {
				err = fmt.Errorf("flows.query finds %d flows on %s alone, and the limit is %d: narrow it", counts[start], from.Format(time.DateOnly), maxLabelled)
			}
			break
		}
		newest.from, newest.count = from, newest.count+counts[start]
	}
	return newest, err
}

func (r *flowsRun) readLabelled(ctx context.Context, found labelled) (sets []*intrusion.Set, err error) {
	for _, file := range found.files {
		set, err := flowmeter.ReadFile(file.Path)
		// The system's refusal may pass with no change to the file, and nothing would have it read again.
		if _, refused := errors.AsType[syscall.Errno](err); refused {
			return nil, fmt.Errorf("flows.train: %w", err)
		} else if err != nil {
			r.tally.Fail(err)
		}
		if r.tally.Read += len(set.Flows); len(set.Flows) > 0 {
			sets = append(sets, set)
		}
	}
	if found.matched.count == 0 {
		return sets, nil
	}
	// Whole documents, since labels are often mapped in ways that give no doc values.
	set, body := &intrusion.Set{}, elastic.Object{"size": 2000, "query": found.matched.query(r.labelledQuery())}
	err = r.cluster.scan(ctx, &beats.Parser{FlowsOnly: true}, body, func(o *scoring.Observation) { set.Add(o.Flow) })
	return append(sets, set), err
}
