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

// reopenStock has a stock key judged again if the first of its analyses is among the changed ones:
// what was widespread before a later analysis may have spread after that one.
func (r *hostsRun) reopenStock(ctx context.Context) error {
	changed := map[string]bool{}
	for _, stored := range r.watches {
		changed[stored.ID] = true
	}
	for batch := range slices.Chunk(only(r.next.Stock, r.changedKeys((*host.Watch).Keys)), keyBatch) {
		watchlist, err := r.watchlistFor(ctx, batch)
		if err != nil {
			return err
		}
		for _, key := range batch {
			if first := watchlist.First(key); first != nil && changed[first.ID] {
				delete(r.next.Stock, key)
			}
		}
	}
	return nil
}

// reopenRecastStock has the stock keys judged again that a recast host has met, since a guest's or a
// relay's traces do not count. The contacts with them were not collected while they were stock.
func (r *hostsRun) reopenRecastStock(ctx context.Context) error {
	if len(r.recast) == 0 || len(r.next.Stock) == 0 {
		return nil
	}
	stock := slices.Collect(maps.Keys(r.next.Stock))
	met, err := r.values(ctx, "traces", r.traced().query(oneOf(traceHost, r.recast), oneOf(traceKeys, stock)), traceKeys)
	if met = scoring.Distinct(only(r.next.Stock, met)); err != nil || len(met) == 0 {
		return err
	}
	for _, key := range met {
		delete(r.next.Stock, key)
	}
	if err := r.seek(ctx, r.horizon, met); err != nil {
		return err
	}
	return r.Store.Refresh(ctx, "journals", "traces")
}

// watchlistFor returns the watchlist of all samples within reach, as far as it is about the keys.
func (r *hostsRun) watchlistFor(ctx context.Context, keys []string) (*host.Watchlist, error) {
	for {
		shared := slices.DeleteFunc(slices.Clone(keys), func(key string) bool { return r.commonplace[key] })
		if watches, err := r.watchesWith(ctx, keys, shared); !errors.Is(err, errCommonplace) {
			return host.NewWatchlist(watches), err
		}
	}
}

var errCommonplace = errors.New("some of the keys are commonplace")

// watchesWith returns the watches that have one of own as a hash, or drop or contact one of shared,
// with no other keys. It gives up on finding that a key is commonplace: a file that half of all
// samples drop must not have them all read.
func (r *hostsRun) watchesWith(ctx context.Context, own, shared []string) (watches []*host.Watch, err error) {
	const pageSize = 500
	query := elastic.Any(oneOf("malrisk.watch.hashes", own), anyTerm([]string{"malrisk.watch.dropped", "malrisk.watch.indicators"}, shared))
	isOwn, isShared, nextLook := setOf(own), setOf(shared), pageSize
	err = store.Scan(ctx, r.Store, "watches", elastic.Object{"size": pageSize, "query": r.watched().query(query)}, func(page []store.Stored[document.Watch]) error {
		for _, w := range watchesOf(page) {
			w.Hashes, w.Dropped, w.Indicators = only(isOwn, w.Hashes), only(isShared, w.Dropped), only(isShared, w.Indicators)
			watches = append(watches, w)
		}
		if len(watches) < nextLook {
			return nil
		}
		nextLook *= 4
		found := host.Commonplace(watches)
		if maps.Copy(r.commonplace, found); len(found) > 0 {
			return errCommonplace
		}
		return nil
	})
	return watches, err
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
