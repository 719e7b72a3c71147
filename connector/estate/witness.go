package estate

import (
	"cmp"
	"context"
	"maps"
	"reflect"
	"slices"
	"time"

	"malrisk/connector/beats"
	"malrisk/connector/document"
	"malrisk/connector/elastic"
	"malrisk/connector/store"
	"malrisk/scoring"
	"malrisk/scoring/host"
	"malrisk/scoring/traffic"
)

// clauseBatch keeps a query within the engine's limit on clauses.
const clauseBatch = 100

// witness looks for the guests' own events during the analyses for which there may be new ones.
func (r *hostsRun) witness(ctx context.Context) error {
	due, err := r.dueForWitness(ctx)
	if err != nil {
		return err
	}
	var changed []store.Stored[document.Watch]
	for batch := range slices.Chunk(due, clauseBatch) {
		hits, err := r.guestHits(ctx, watchesOf(batch))
		if err != nil {
			return err
		}
		for _, stored := range batch {
			// No events may only mean that the Beats index has been deleted.
			if own, seen := hits[stored.ID]; seen && !reflect.DeepEqual(own, stored.Doc.Malrisk.Found.GuestHits) {
				stored.Doc.Malrisk.Found.GuestHits, changed = own, append(changed, stored)
			}
		}
	}
	if len(changed) == 0 {
		return nil
	}
	if err := r.rescore(ctx, store.Docs(changed)); err != nil {
		return err
	}
	rescored, err := r.reread(ctx, changed)
	r.watches = distinctWatches(rescored, r.watches)
	return cmp.Or(err, r.Store.Refresh(ctx, "watches"))
}

// dueForWitness returns, oldest first, the changed watches, those whose analyses have windows with new
// events, and those that may lose their guest's events to a changed one.
func (r *hostsRun) dueForWitness(ctx context.Context) ([]store.Stored[document.Watch], error) {
	due := slices.DeleteFunc(slices.Clone(r.watches), func(stored store.Stored[document.Watch]) bool {
		return !stored.Doc.Malrisk.Pending && !r.horizon.holds(stored.Doc.Timestamp)
	})
	if !r.afresh {
		lately, err := r.watchesDuring(ctx, r.events.chunks())
		rivals, rivalsErr := r.watchesDuring(ctx, spansOf(watchesOf(due)))
		if err := cmp.Or(err, rivalsErr); err != nil {
			return nil, err
		}
		rivals = slices.DeleteFunc(rivals, func(stored store.Stored[document.Watch]) bool { return stored.Doc.Malrisk.Found.GuestHits == nil })
		due = distinctWatches(due, lately, rivals)
	}
	slices.SortStableFunc(due, func(a, b store.Stored[document.Watch]) int { return a.Doc.Timestamp.Compare(b.Doc.Timestamp) })
	return due, nil
}

func spansOf(watches []*host.Watch) (spans []span) {
	for _, watch := range watches {
		spans = append(spans, span{from: watch.Span().First, to: watch.Span().Last.Add(time.Millisecond)})
	}
	return spans
}

// guestHits returns the rules that the guests' events fired, by analysis id. An analysis whose
// events may all be another's is there with none.
func (r *hostsRun) guestHits(ctx context.Context, watches []*host.Watch) (map[string][]scoring.Hit, error) {
	scope, sieve := r.Settings.Estate.Scope(), r.Rules.NewMatcher()
	machines := host.NewGuests(scope, watches).Names()
	if len(machines) == 0 {
		return nil, nil
	}
	var events []scoring.Observation
	windows := map[time.Time]span{}
	search := elastic.Object{"size": 1000, "query": elastic.All(eventQuery, r.cluster.machineQuery(machines), duringAnalyses(watches))}
	err := r.cluster.scan(ctx, &beats.Parser{}, search, func(o *scoring.Observation) {
		if sieve.Matching(&o.Event) == nil {
			return
		}
		events = append(events, *o)
		for _, at := range []time.Time{o.Time, cmp.Or(o.Ingested, o.Time)} {
			start := at.Truncate(traffic.Length)
			windows[start] = span{from: start, to: start.Add(traffic.Length)}
		}
	})
	if err != nil {
		return nil, err
	}
	// An event is an analysis's only if no other could have made it.
	rivals, err := r.watchesDuring(ctx, slices.Collect(maps.Values(windows)))
	hits := r.hitsAmong(watchesOf(rivals), events)
	for _, watch := range watches {
		if hits[watch.ID] == nil && len(r.hitsAmong([]*host.Watch{watch}, events)) > 0 {
			hits[watch.ID] = nil
		}
	}
	return hits, err
}

func (r *hostsRun) hitsAmong(watches []*host.Watch, events []scoring.Observation) map[string][]scoring.Hit {
	witness := host.NewWitness(host.NewGuests(r.Settings.Estate.Scope(), watches), r.Rules)
	for i := range events {
		witness.Add(&events[i])
	}
	return witness.Hits()
}

func duringAnalyses(watches []*host.Watch) elastic.Object {
	var times []elastic.Object
	for _, watch := range watches {
		bounds := elastic.Object{"gte": watch.Span().First.UnixMilli(), "lte": watch.Span().Last.UnixMilli(), "format": "epoch_millis"}
		times = append(times, elastic.Range("@timestamp", bounds), elastic.Range("event.ingested", bounds))
	}
	return anyOf(times)
}
