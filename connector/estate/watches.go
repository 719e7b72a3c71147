package estate

import (
	"context"
	"fmt"
	"reflect"
	"slices"

	"malrisk/connector/beats"
	"malrisk/connector/document"
	"malrisk/connector/elastic"
	"malrisk/connector/store"
	"malrisk/scoring"
	"malrisk/scoring/host"
	"malrisk/scoring/traffic"
)

func (r *hostsRun) loadWatches(ctx context.Context) error {
	if err := r.Store.Refresh(ctx, "watches"); err != nil {
		return err
	}
	r.watches = nil
	var watches []*host.Watch
	search := elastic.Object{"query": reachOf(r.scored).query(), "seq_no_primary_term": true}
	err := scan(ctx, r.Store, "watches", search, func(stored store.Stored[document.Watch]) error {
		r.watches, watches = append(r.watches, stored), append(watches, stored.Doc.Malrisk.Watch)
		return nil
	})
	r.watchlist, r.guests = host.NewWatchlist(watches), host.NewGuests(r.Settings.Estate.Scope(), watches)
	return err
}

// guestEvents changes when an event is added to a window of the analysis, or the rules change.
func (r *hostsRun) guestEvents(watch *host.Watch) string {
	run, count := watch.Span(), 0
	for at := run.First.Truncate(traffic.Length); !at.After(run.Last) && at.Sub(run.First) < day; at = at.Add(traffic.Length) {
		count += r.events.found[at.Unix()]
	}
	return fmt.Sprint(r.Rules.Version(), "/", count)
}

// guestBatch keeps a query within the engine's limit on clauses.
const guestBatch = 100

// witness looks for the guests' own events during the analyses for which there may be new ones.
func (r *hostsRun) witness(ctx context.Context, rescore Rescore) error {
	due := slices.DeleteFunc(slices.Clone(r.watches), func(stored store.Stored[document.Watch]) bool {
		watch, read := stored.Doc.Malrisk.Watch, stored.Doc.Malrisk.Found.GuestEvents
		return read != "" && (!r.horizon.holds(watch.Started) || read == r.guestEvents(watch) && !r.backfilling())
	})
	if len(due) == 0 {
		return nil
	}
	witness := host.NewWitness(r.guests, r.Rules)
	for batch := range slices.Chunk(due, guestBatch) {
		search := elastic.Object{"size": 1000, "query": r.guestQuery(batch)}
		if err := r.cluster.scan(ctx, &beats.Parser{}, search, witness.Add); err != nil {
			return err
		}
	}
	return r.keepGuestHits(ctx, due, witness.Hits(), rescore)
}

func (r *hostsRun) keepGuestHits(ctx context.Context, due []store.Stored[document.Watch], hits map[string][]scoring.Hit, rescore Rescore) error {
	var raised []*document.Watch
	var checked []*elastic.Write
	for _, stored := range due {
		info := &stored.Doc.Malrisk
		before := info.Found.GuestEvents
		info.Found.GuestEvents = r.guestEvents(info.Watch)
		// No hits may only mean that the Beats index has been deleted.
		if found := hits[stored.ID]; found != nil && !reflect.DeepEqual(found, info.Found.GuestHits) {
			info.Found.GuestHits, raised = found, append(raised, stored.Doc)
		} else if before != info.Found.GuestEvents {
			checked = append(checked, rewriting(stored))
		}
	}
	if _, err := r.Store.Write(ctx, checked); err != nil {
		return err
	}
	if len(raised) > 0 {
		if err := rescore(ctx, raised); err != nil {
			return err
		}
	}
	return r.loadWatches(ctx)
}

// rewriting gives way to the score job. What is lost by that, the next run finds again.
func rewriting[T any](stored store.Stored[T]) *elastic.Write {
	return &elastic.Write{Action: elastic.Index, Ref: stored.Ref, If: stored.Version, Document: stored.Doc}
}

func (r *hostsRun) guestQuery(batch []store.Stored[document.Watch]) elastic.Object {
	var times []elastic.Object
	var watches []*host.Watch
	for _, stored := range batch {
		watch := stored.Doc.Malrisk.Watch
		watches = append(watches, watch)
		bounds := elastic.Object{"gte": watch.Span().First.UnixMilli(), "lte": watch.Span().Last.UnixMilli(), "format": "epoch_millis"}
		times = append(times, elastic.Range("@timestamp", bounds), elastic.Range("event.ingested", bounds))
	}
	machines := host.NewGuests(r.Settings.Estate.Scope(), watches).Names()
	return elastic.All(eventQuery, r.cluster.machineQuery(machines), anyOf(times))
}

// keepSpreads puts the hosts into the results whose hosts have changed. Nothing is scored again.
func (r *hostsRun) keepSpreads(ctx context.Context, spreads map[string]*host.Spread) error {
	var changed []store.Stored[document.Watch]
	for _, stored := range r.watches {
		if spread, found := document.NewSpread(spreads[stored.ID]), &stored.Doc.Malrisk.Found; !reflect.DeepEqual(spread, found.Hosts) {
			found.Hosts, changed = spread, append(changed, stored)
		}
	}
	if len(changed) == 0 {
		return nil
	}
	// The score job copies a watch's hosts into its result, so it must not come between the two writes.
	return r.Store.WithLease(ctx, "score", func(ctx context.Context) error {
		for batch := range slices.Chunk(changed, 500) {
			if err := r.writeSpreads(ctx, batch); err != nil {
				return err
			}
		}
		return r.Store.Refresh(ctx, "samples")
	})
}

// writeSpreads writes the watches last, since they are what says that the results are up to date.
func (r *hostsRun) writeSpreads(ctx context.Context, watches []store.Stored[document.Watch]) error {
	refs := make([]elastic.Ref, len(watches))
	for i, watch := range watches {
		refs[i] = r.Store.Ref("samples", watch.Doc.Malrisk.Month, watch.ID)
	}
	results, err := store.Get[document.Sample](ctx, r.Store, refs)
	if err != nil {
		return err
	}
	var resultWrites, watchWrites []*elastic.Write
	for i, result := range results {
		if watchWrites = append(watchWrites, rewriting(watches[i])); result.Doc != nil {
			result.Doc.Malrisk.Hosts = watches[i].Doc.Malrisk.Found.Hosts
			resultWrites = append(resultWrites, rewriting(result))
		}
	}
	written, err := r.Store.Write(ctx, resultWrites)
	if r.tally.Written += written; err != nil {
		return err
	}
	_, err = r.Store.Write(ctx, watchWrites)
	return err
}
