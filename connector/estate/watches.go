package estate

import (
	"context"
	"reflect"
	"slices"

	"malrisk/connector/document"
	"malrisk/connector/elastic"
	"malrisk/connector/store"
	"malrisk/scoring/host"
)

// findWatches includes those that have passed out of reach, since they no longer share their keys with others.
func (r *hostsRun) findWatches(ctx context.Context) (err error) {
	query := r.watched().query()
	if !r.afresh {
		query = r.watched().query(elastic.Term("malrisk.pending", true))
	}
	if !r.backfilling() && !r.last.From.IsZero() {
		query = elastic.Any(query, span{from: span{from: r.last.From}.reach().from, to: r.watched().from}.query())
	}
	if count, err := r.Store.Client.Count(ctx, []string{r.Store.Alias("watches")}, query); err != nil || count == 0 {
		return err
	}
	r.watches, err = r.storedWatches(ctx, query)
	return err
}

func (r *hostsRun) storedWatches(ctx context.Context, query elastic.Object) (watches []store.Stored[document.Watch], err error) {
	err = scan(ctx, r.Store, "watches", elastic.Object{"query": query}, func(stored store.Stored[document.Watch]) { watches = append(watches, stored) })
	return watches, err
}

func watchOf(doc *document.Watch) *host.Watch { return doc.Malrisk.Watch }

func watchesOf(stored []store.Stored[document.Watch]) []*host.Watch {
	watches := make([]*host.Watch, len(stored))
	for i := range stored {
		watches[i] = watchOf(stored[i].Doc)
	}
	return watches
}

// reread returns the watches as they are stored now.
func (r *hostsRun) reread(ctx context.Context, watches []store.Stored[document.Watch]) ([]store.Stored[document.Watch], error) {
	refs := make([]elastic.Ref, len(watches))
	for i, stored := range watches {
		refs[i] = stored.Ref
	}
	return store.Get[document.Watch](ctx, r.Store, refs)
}

// watchesDuring returns the watches whose analyses had their guests at some time in one of the spans.
func (r *hostsRun) watchesDuring(ctx context.Context, spans []span) (watches []store.Stored[document.Watch], err error) {
	for batch := range slices.Chunk(spans, clauseBatch) {
		var overlaps []elastic.Object
		for _, s := range batch {
			overlaps = append(overlaps, elastic.All(elastic.Range("@timestamp", elastic.Object{"lt": s.to}), elastic.Range("event.end", elastic.Object{"gte": s.from})))
		}
		found, err := r.storedWatches(ctx, r.watched().query(anyOf(overlaps)))
		if err != nil {
			return nil, err
		}
		watches = append(watches, found...)
	}
	return distinctWatches(watches), nil
}

// distinctWatches keeps the first of each that exists.
func distinctWatches(lists ...[]store.Stored[document.Watch]) []store.Stored[document.Watch] {
	seen := map[string]bool{}
	return slices.DeleteFunc(slices.Concat(lists...), func(stored store.Stored[document.Watch]) bool {
		again := seen[stored.ID]
		seen[stored.ID] = true
		return again || stored.Doc == nil
	})
}

// settleWatches leaves pending a watch that the score job has changed since this run read it.
func (r *hostsRun) settleWatches(ctx context.Context) error {
	pending := slices.DeleteFunc(r.watches, func(stored store.Stored[document.Watch]) bool { return !stored.Doc.Malrisk.Pending })
	for batch := range slices.Chunk(pending, storedPage) {
		now, err := r.reread(ctx, batch)
		if err != nil {
			return err
		}
		var writes []*elastic.Write
		for i, stored := range now {
			if stored.Doc == nil {
				continue
			}
			if seen, info := &batch[i].Doc.Malrisk, &stored.Doc.Malrisk; reflect.DeepEqual(seen.Watch, info.Watch) && slices.Equal(seen.FormerKeys, info.FormerKeys) {
				info.Pending, info.FormerKeys = false, nil
				writes = append(writes, rewriting(stored))
			}
		}
		if _, err := r.Store.Write(ctx, writes); err != nil {
			return err
		}
	}
	return nil
}
