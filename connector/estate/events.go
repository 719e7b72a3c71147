package estate

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"malrisk/connector/document"
	"malrisk/connector/store"
	"malrisk/scoring"
	"malrisk/scoring/host"
)

// collectEvents reads the windows with new host events into journals and traces.
func (r *hostsRun) collectEvents(ctx context.Context) error {
	return r.events.each(ctx, r.tally, func(chunk span) error {
		collector := r.newCollector()
		if err := r.cluster.readEvents(ctx, chunk, eventQuery, collector.Add); err != nil {
			return err
		}
		if err := r.cluster.readHealth(ctx, chunk, collector.Add); err != nil {
			return err
		}
		var replaced span
		if r.backfilling() {
			replaced = chunk
		}
		return r.keep(ctx, collector, replaced)
	})
}

// newCollector keeps a trace of every file, for samples yet to come.
func (r *hostsRun) newCollector() *host.Collector {
	return host.NewCollector(r.Settings.Estate.Scope(), r.Rules, nil)
}

// keep merges what was collected into what is stored. Stored acts within replaced give way.
func (r *hostsRun) keep(ctx context.Context, collector *host.Collector, replaced span) error {
	return cmp.Or(r.keepJournals(ctx, collector.Journals(), replaced), r.keepTraces(ctx, collector.Traces()))
}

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
		*next = *document.NewJournal(next.Malrisk.Journal)
		return true
	})
	return err
}

// keepTraces keeps, of the contacts, only those with a sample's indicator.
func (r *hostsRun) keepTraces(ctx context.Context, traces []host.Trace) error {
	var contacted []string
	for _, trace := range traces {
		if !trace.Way.IsFile() {
			contacted = append(contacted, trace.Keys...)
		}
	}
	indicators, err := r.indicatorsAmong(ctx, scoring.Distinct(contacted))
	if err != nil {
		return err
	}
	var docs []*document.Trace
	for _, trace := range traces {
		if _, watched := slices.BinarySearch(indicators, trace.Keys[0]); watched || trace.Way.IsFile() {
			docs = append(docs, document.NewTrace(trace))
		}
	}
	_, err = store.UpdateDocs(ctx, r.Store, docs, func(next, stored *document.Trace) bool { return next.Timestamp.Before(stored.Timestamp) })
	return err
}
