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
	var raised []store.Stored[document.Watch]
	for batch := range slices.Chunk(due, clauseBatch) {
		hits, err := r.guestHits(ctx, watchesOf(batch))
		if err != nil {
			return err
		}
		for _, stored := range batch {
			// No hits may only mean that the Beats index has been deleted.
			if found := &stored.Doc.Malrisk.Found; hits[stored.ID] != nil && !reflect.DeepEqual(hits[stored.ID], found.GuestHits) {
				found.GuestHits, raised = hits[stored.ID], append(raised, stored)
			}
		}
	}
	if len(raised) == 0 {
		return nil
	}
	if err := r.rescore(ctx, store.Docs(raised)); err != nil {
		return err
	}
	rescored, err := r.reread(ctx, raised)
	r.watches = distinctWatches(rescored, r.watches)
	return cmp.Or(err, r.Store.Refresh(ctx, "watches"))
}

// dueForWitness returns, oldest first, the changed watches and those whose analyses have windows with new events.
func (r *hostsRun) dueForWitness(ctx context.Context) ([]store.Stored[document.Watch], error) {
	due := slices.DeleteFunc(slices.Clone(r.watches), func(stored store.Stored[document.Watch]) bool {
		return !stored.Doc.Malrisk.Pending && !r.horizon.holds(stored.Doc.Timestamp)
	})
	if !r.afresh {
		lately, err := r.watchesDuring(ctx, r.events.chunks())
		if err != nil {
			return nil, err
		}
		due = distinctWatches(due, lately)
	}
	slices.SortStableFunc(due, func(a, b store.Stored[document.Watch]) int { return a.Doc.Timestamp.Compare(b.Doc.Timestamp) })
	return due, nil
}

// guestHits returns the rules that the guests' events fired, by analysis id.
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
	witness := host.NewWitness(host.NewGuests(scope, watchesOf(rivals)), r.Rules)
	for i := range events {
		witness.Add(&events[i])
	}
	return witness.Hits(), err
}

func duringAnalyses(watches []*host.Watch) elastic.Object {
	var times []elastic.Object
	for _, watch := range watches {
		bounds := elastic.Object{"gte": watch.Span().First.UnixMilli(), "lte": watch.Span().Last.UnixMilli(), "format": "epoch_millis"}
		times = append(times, elastic.Range("@timestamp", bounds), elastic.Range("event.ingested", bounds))
	}
	return anyOf(times)
}
