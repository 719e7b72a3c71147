package estate

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"malrisk/connector/document"
	"malrisk/connector/elastic"
	"malrisk/connector/store"
	"malrisk/scoring"
	"malrisk/scoring/host"
)

var withdrawn = elastic.Term("malrisk.withdrawn", true)

// join brings the stored sightings up to date, for each key whose watches or traces have changed.
func (r *hostsRun) join(ctx context.Context) error {
	// Few of the samples' keys are on any host.
	var watched []string
	for batch := range slices.Chunk(r.changedKeys((*host.Watch).Keys), maxTerms) {
		traced, err := r.values(ctx, "traces", r.traced().query(oneOf(traceKeys, batch)), traceKeys)
		if watched = append(watched, only(setOf(batch), traced)...); err != nil {
			return err
		}
	}
	traced, err := r.values(ctx, "traces", r.changedTraces(), traceKeys)
	if err != nil {
		return err
	}
	rewatched := setOf(watched)
	for batch := range slices.Chunk(scoring.Distinct(append(watched, traced...)), keyBatch) {
		if err := r.joinKeys(ctx, batch, rewatched); err != nil {
			return err
		}
	}
	return r.Store.Refresh(ctx, "sightings")
}

// joining is the work on one batch of keys.
type joining struct {
	*hostsRun
	watchlist *host.Watchlist
	survey    host.Survey
}

// joinKeys goes through all the traces of a key only if its watches have changed, or if one trace
// can make the others stock. A harmless sample may be on every host every day.
func (r *hostsRun) joinKeys(ctx context.Context, keys []string, rewatched map[string]bool) error {
	watchlist, err := r.watchlistFor(ctx, keys)
	if err != nil {
		return err
	}
	own, followed := setOf(watchlist.Keys(host.Itself)), setOf(watchlist.Keys(host.Dropped, host.Contacted))
	if r.next.Size != r.last.Size {
		for _, key := range watchlist.Keys(host.Dropped) {
			delete(r.next.Stock, key) // it may no longer be on half the estate
		}
	}
	var wholly, partly []string
	for _, key := range keys {
		if !followed[key] {
			delete(r.next.Stock, key)
		}
		if rewatched[key] || followed[key] && !r.next.Stock[key] {
			wholly = append(wholly, key)
		} else if own[key] {
			partly = append(partly, key)
		}
	}
	j := &joining{r, watchlist, host.Survey{}}
	if err := j.findStock(ctx, r.unlessStock(slices.Collect(maps.Keys(followed)))); err != nil {
		return err
	}
	if len(wholly) > 0 {
		sought := append(only(own, slices.Clone(wholly)), r.unlessStock(slices.Collect(maps.Keys(followed)))...)
		err = j.replace(ctx, wholly, oneOf(traceKeys, sought), elastic.All())
	}
	if err != nil || len(partly) == 0 {
		return err
	}
	return j.replaceChanged(ctx, partly)
}

func (j *joining) findStock(ctx context.Context, keys []string) error {
	err := j.eachStretch(ctx, oneOf(traceKeys, keys), func(_ span, traces []host.Trace, directory *host.Directory) error {
		j.watchlist.Survey(j.survey, traces, directory)
		return nil
	})
	maps.Copy(j.next.Stock, setOf(only(setOf(keys), j.watchlist.Stock(j.survey, j.next.Size))))
	return err
}

// replaceChanged takes only the hosts and days of the keys' changed traces.
func (j *joining) replaceChanged(ctx context.Context, keys []string) error {
	changed, days := elastic.All(j.changedTraces(), oneOf(traceKeys, keys)), daySet{}
	hosts, err := j.values(ctx, "traces", changed, traceHost)
	if err := cmp.Or(err, j.eachDayWith(ctx, "traces", changed, days.add)); err != nil {
		return err
	}
	return j.replace(ctx, keys,
		elastic.All(days.query(), oneOf(traceHost, hosts), oneOf(traceKeys, keys)),
		elastic.All(days.query(), oneOf("malrisk.sighting.trace.host", hosts)))
}

// replace puts the keys' sightings in some traces in the place of their stored sightings that match a query.
func (j *joining) replace(ctx context.Context, keys []string, traces, stored elastic.Object) error {
	wanted := setOf(keys)
	return j.eachStretch(ctx, traces, func(stretch span, traces []host.Trace, directory *host.Directory) error {
		// A trace found by one hash has the file's other hashes too.
		sightings := slices.DeleteFunc(j.watchlist.Sightings(traces, directory, j.survey), func(s host.Sighting) bool {
			return !wanted[s.Key] || s.Relation != host.Itself && j.next.Stock[s.Key]
		})
		return j.replaceSightings(ctx, stretch.query(stored, oneOf("malrisk.sighting.key", keys)), sightings)
	})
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
