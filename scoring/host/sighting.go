package host

import (
	"cmp"
	"slices"
	"time"
)

// Sighting is a host's trace that points to a sample.
type Sighting struct {
	Watch    *Watch   `json:"watch"`
	Relation Relation `json:"relation"`
	// Host is the trace's, resolved. Key is the one of its keys that matched.
	Host  string `json:"host"`
	Key   string `json:"key"`
	Trace *Trace `json:"trace"`
}

// Sightings joins traces to samples, once for each key that they share. The survey must have had
// all the traces of those keys, and not only these.
func (l *Watchlist) Sightings(traces []Trace, directory *Directory, survey Survey) (sightings []Sighting) {
	for key, candidates := range l.tracesByKey(traces, directory) {
		for _, lead := range l.leads[key] {
			if !lead.widespread(survey[key], directory.Size) {
				sightings = append(sightings, lead.within(candidates)...)
			}
		}
	}
	return sightings
}

// AllSightings is Sightings for all the traces there are, in time order.
func (l *Watchlist) AllSightings(traces []Trace, directory *Directory) []Sighting {
	survey := Survey{}
	l.Survey(survey, traces, directory)
	return l.Sightings(traces, directory, survey)
}

// distinct returns sightings in time order, one for each trace and sample: that by the longest hash.
func distinct(sightings []Sighting) []Sighting {
	compare := func(a, b Sighting) int {
		return cmp.Or(compareTraces(*a.Trace, *b.Trace), cmp.Compare(a.Watch.ID, b.Watch.ID))
	}
	sorted := slices.SortedFunc(slices.Values(sightings), func(a, b Sighting) int {
		return cmp.Or(compare(a, b), len(b.Key)-len(a.Key), cmp.Compare(a.Key, b.Key), cmp.Compare(b.Relation, a.Relation))
	})
	return slices.CompactFunc(sorted, func(a, b Sighting) bool { return compare(a, b) == 0 })
}

func (l *Watchlist) tracesByKey(traces []Trace, directory *Directory) map[string][]Sighting {
	byKey := map[string][]Sighting{}
	for i := range traces {
		trace := &traces[i]
		host := directory.resolve(trace.Host, trace.Time)
		if host == "" || !trace.Way.IsFile() && directory.relayed(host, trace) {
			continue
		}
		for _, key := range trace.Keys {
			if l.has(key) {
				byKey[key] = append(byKey[key], Sighting{Host: host, Key: key, Trace: trace})
			}
		}
	}
	return byKey
}

func (l lead) within(candidates []Sighting) (sightings []Sighting) {
	for _, s := range candidates {
		// A trace is the day's first, and the host may have met the thing again later that day.
		day := Span{s.Trace.Time, dayOf(s.Trace.Time).Add(24 * time.Hour)}
		if day.distance(l.watch.Started) <= Reach {
			s.Watch, s.Relation = l.watch, l.relation
			sightings = append(sightings, s)
		}
	}
	return sightings
}
