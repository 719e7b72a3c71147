package estate

import (
	"cmp"
	"context"
	"maps"

	"malrisk/connector/document"
	"malrisk/connector/store"
	"malrisk/scoring/host"
)

// collect reads the ledger's stale windows into journals and traces.
func (r *hostsRun) collect(ctx context.Context, l *ledger, read func(span, *host.Collector) error, whole bool) error {
	if len(l.stale) == 0 {
		return nil
	}
	l.expect(r.tally)
	for _, chunk := range l.chunks() {
		collector := host.NewCollector(r.Settings.Estate.Scope(), r.Rules, r.watchlist)
		collector.AllFiles = true
		if err := read(chunk, collector); err != nil {
			return err
		}
		var replaced span
		if whole && r.backfilling() {
			replaced = chunk
		}
		if err := cmp.Or(r.keepJournals(ctx, collector.Journals(), replaced), r.keepTraces(ctx, collector.Traces())); err != nil {
			return err
		}
		if err := l.done(ctx, chunk, r.tally); err != nil {
			return err
		}
	}
	if err := r.Store.Refresh(ctx, "journals", "traces"); err != nil {
		return err
	}
	return l.save(ctx)
}

func (r *hostsRun) collectEvents(ctx context.Context) error {
	return r.collect(ctx, r.events, func(chunk span, collector *host.Collector) error {
		if err := r.cluster.readEvents(ctx, chunk, eventQuery, collector.Add); err != nil {
			return err
		}
		return r.cluster.readHealth(ctx, chunk, collector.Add)
	}, true)
}

// collectContacts counts only the events that name a watched indicator. A new sample's indicators
// and a late event both change a window's count, so either order is found.
func (r *hostsRun) collectContacts(ctx context.Context) error {
	indicators := r.unlessStock(r.watchlist.Keys(host.Contacted))
	if len(indicators) == 0 {
		return nil
	}
	query := r.cluster.contactQuery(indicators)
	contacts, err := r.openLedger(ctx, r.cluster, "contacts", r.horizon, query, true)
	if err != nil {
		return err
	}
	return r.collect(ctx, contacts, func(chunk span, collector *host.Collector) error {
		return r.cluster.readEvents(ctx, chunk, query, collector.Add)
	}, false)
}

// keepJournals merges journals into the stored ones, whose acts within replaced give way.
func (r *hostsRun) keepJournals(ctx context.Context, journals []*host.Journal, replaced span) error {
	var docs []*document.Journal
	for _, journal := range journals {
		docs = append(docs, document.NewJournal(journal))
	}
	_, err := store.UpdateDocs(ctx, r.Store, docs, func(next, stored *document.Journal) bool {
		kept := *stored.Malrisk.Journal
		kept.Acts = maps.Clone(kept.Acts)
		maps.DeleteFunc(kept.Acts, func(_ string, act host.Act) bool { return replaced.holds(act.Time) })
		next.Malrisk.Journal.Merge(&kept)
		return true
	})
	return err
}

func (r *hostsRun) keepTraces(ctx context.Context, traces []host.Trace) error {
	var docs []*document.Trace
	for _, trace := range traces {
		docs = append(docs, document.NewTrace(trace))
	}
	_, err := store.UpdateDocs(ctx, r.Store, docs, func(next, stored *document.Trace) bool { return next.Timestamp.Before(stored.Timestamp) })
	return err
}
