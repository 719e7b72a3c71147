package estate

import (
	"context"
	"maps"
	"slices"

	"malrisk/connector/document"
	"malrisk/connector/elastic"
	"malrisk/connector/store"
	"malrisk/scoring"
	"malrisk/scoring/host"
)

const traceKeys = "malrisk.trace.keys"

var withdrawn = elastic.Term("malrisk.withdrawn", true)

// join brings the stored sightings up to date, for each key whose watches or traces have changed.
func (r *hostsRun) join(ctx context.Context) error {
	keys, err := r.keysOfChangedTraces(ctx)
	if err != nil {
		return err
	}
	// Few of the samples' keys are on any host.
	for batch := range slices.Chunk(r.changedKeys((*host.Watch).Keys), maxTerms) {
		traced, err := r.values(ctx, "traces", r.traced().query(oneOf(traceKeys, batch)), traceKeys)
		if keys = append(keys, only(setOf(batch), traced)...); err != nil {
			return err
		}
	}
	for batch := range slices.Chunk(scoring.Distinct(keys), keyBatch) {
		sightings, err := r.sightingsOf(ctx, batch)
		if err != nil {
			return err
		}
		if err := r.replaceSightings(ctx, oneOf("malrisk.sighting.key", batch), sightings); err != nil {
			return err
		}
	}
	return r.Store.Refresh(ctx, "sightings")
}

// keysOfChangedTraces includes the traces that may now be another host's, a guest's or a relay's.
func (r *hostsRun) keysOfChangedTraces(ctx context.Context) ([]string, error) {
	if r.afresh {
		return nil, nil // the watches give every key that matters
	}
	byAddress := elastic.Any(elastic.Term("malrisk.nameless", true), elastic.Terms("malrisk.trace.way", []host.Way{host.Connected, host.LookedUp}))
	changed := r.changed(oneOf("malrisk.trace.host", r.recast), elastic.All(r.rebound.query(), byAddress))
	if r.next.Size != r.last.Size {
		changed = elastic.All() // in a small estate, what is stock depends on its size
	}
	return r.values(ctx, "traces", r.traced().query(changed), traceKeys)
}

func (r *hostsRun) unlessStock(keys []string) []string {
	return slices.DeleteFunc(keys, func(key string) bool { return r.next.Stock[key] })
}

// sightingsOf also notes which of the keys are stock.
func (r *hostsRun) sightingsOf(ctx context.Context, keys []string) ([]host.Sighting, error) {
	watchlist, err := r.watchlistFor(ctx, keys)
	if err != nil {
		return nil, err
	}
	followed := watchlist.Keys(host.Dropped, host.Contacted)
	for _, key := range keys {
		if _, found := slices.BinarySearch(followed, key); !found {
			delete(r.next.Stock, key)
		}
	}
	query := r.traced().query(oneOf(traceKeys, append(watchlist.Keys(host.Itself), r.unlessStock(followed)...)))
	traces, err := load(ctx, r.Store, "traces", query, func(doc *document.Trace) host.Trace { return doc.Malrisk.Trace })
	if err != nil {
		return nil, err
	}
	directory, err := r.directoryOfTraces(ctx, traces)
	sightings, stock := watchlist.Sightings(traces, directory)
	// A stock file's traces may still be found through another of its hashes.
	sightings = slices.DeleteFunc(sightings, func(s host.Sighting) bool { return s.Relation != host.Itself && r.next.Stock[s.Key] })
	for _, key := range stock {
		r.next.Stock[key] = true
	}
	return sightings, err
}

func (r *hostsRun) directoryOfTraces(ctx context.Context, traces []host.Trace) (*host.Directory, error) {
	var addresses []string
	days := daySet{}
	for _, trace := range traces {
		if host.AddressOf(trace.Host).IsValid() || !trace.Way.IsFile() {
			addresses = append(addresses, trace.Host)
			days.addAround(trace.Time)
		}
	}
	for relay := range r.next.Relays {
		addresses = append(addresses, relay.String())
	}
	directory, _, err := r.directoryFor(ctx, addresses, days)
	return directory, err
}

// watchedSightings leaves out those of samples that are out of reach, which stay as they are.
func (r *hostsRun) watchedSightings(query elastic.Object) elastic.Object {
	return elastic.All(query, elastic.Range("malrisk.sighting.watch.started", elastic.Object{"gte": r.watched().from, "lt": r.watched().to}))
}

// replaceSightings withdraws those that match the query and no longer hold. If it deleted them, a
// run that failed after that would leave no sign that their hosts must be scored again.
func (r *hostsRun) replaceSightings(ctx context.Context, query elastic.Object, sightings []host.Sighting) error {
	changes := map[string]*document.Sighting{}
	for _, sighting := range sightings {
		doc := document.NewSighting(sighting)
		changes[doc.Event.ID] = doc
	}
	standing := elastic.Object{"query": r.watchedSightings(elastic.All(query, elastic.Not(withdrawn)))}
	err := scan(ctx, r.Store, "sightings", standing, func(stored store.Stored[document.Sighting]) {
		if changes[stored.ID] != nil {
			delete(changes, stored.ID)
		} else {
			stored.Doc.Malrisk.Withdrawn, changes[stored.ID] = true, stored.Doc
		}
	})
	if err != nil {
		return err
	}
	return store.Put(ctx, r.Store, slices.Collect(maps.Values(changes))...)
}
