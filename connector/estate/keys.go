package estate

import (
	"context"
	"errors"
	"maps"
	"slices"

	"malrisk/connector/document"
	"malrisk/connector/elastic"
	"malrisk/connector/store"
	"malrisk/scoring"
	"malrisk/scoring/host"
)

// A key is a hash, an address or a domain. keyBatch is how many are followed up at a time.
const keyBatch = 10_000

// changedKeys returns, sorted, what keys gives for the changed watches, and the keys that they have lost.
func (r *hostsRun) changedKeys(keys func(*host.Watch) []string) []string {
	var all []string
	for _, stored := range r.watches {
		all = append(append(all, keys(watchOf(stored.Doc))...), stored.Doc.Malrisk.FormerKeys...)
	}
	return scoring.Distinct(all)
}

// unlessStock changes keys in place.
func (r *hostsRun) unlessStock(keys []string) []string {
	return slices.DeleteFunc(keys, func(key string) bool { return r.next.Stock[key] })
}

// watchlistFor returns the watchlist of all samples within reach, as far as it is about the keys.
func (r *hostsRun) watchlistFor(ctx context.Context, keys []string) (*host.Watchlist, error) {
	own, shared := setOf(keys), setOf(keys)
	for {
		query := r.watched().query(elastic.Any(
			oneOf("malrisk.watch.hashes", keys),
			anyTerm([]string{"malrisk.watch.dropped", "malrisk.watch.indicators"}, slices.Collect(maps.Keys(shared))),
		))
		var watches []*host.Watch
		err := store.Scan(ctx, r.Store, "watches", elastic.Object{"size": storedPage, "query": query}, func(page []store.Stored[document.Watch]) error {
			for _, w := range watchesOf(page) {
				w.Hashes, w.Dropped, w.Indicators = only(own, w.Hashes), only(shared, w.Dropped), only(shared, w.Indicators)
				watches = append(watches, w)
			}
			// A file that half of all samples drop must not have them all read.
			if len(page) == storedPage && dropCommonplace(shared, watches[len(watches)-storedPage:]) {
				return errNarrowed
			}
			return nil
		})
		if !errors.Is(err, errNarrowed) {
			return host.NewWatchlist(watches), err
		}
	}
}

var errNarrowed = errors.New("fewer keys will do")

func dropCommonplace(keys map[string]bool, watches []*host.Watch) (dropped bool) {
	for key := range host.Commonplace(watches) {
		delete(keys, key)
		dropped = true
	}
	return dropped
}

func setOf(keys []string) map[string]bool {
	set := make(map[string]bool, len(keys))
	for _, key := range keys {
		set[key] = true
	}
	return set
}

// only changes keys in place.
func only(set map[string]bool, keys []string) []string {
	return slices.DeleteFunc(keys, func(key string) bool { return !set[key] })
}
