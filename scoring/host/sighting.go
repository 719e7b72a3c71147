package host

import (
	"cmp"
	"maps"
	"slices"
	"time"
)

// Sighting is a host's trace that points to a sample.
type Sighting struct {
	Watch    *Watch
	Relation Relation
	// Host is the trace's, resolved. Key is the one of its keys that matched.
	Host, Key string
	Trace     *Trace
}

// A dropped file is a stock one if, before the analysis, it was on stockHosts hosts, or on
// fewStockHosts and half the estate. An indicator takes more, since an outbreak looks the same.
const (
	stockHosts    = 5
	fewStockHosts = 3
	popularHosts  = 20
)

// Sightings joins traces to samples, in time order. Stock lists the dropped hashes and indicators
// that were widespread before every analysis that has them, and need not be looked for again.
func (l *Watchlist) Sightings(traces []Trace, directory *Directory) (sightings []Sighting, stock []string) {
	for i := range traces {
		if via := traces[i].Via; via.IsValid() && traces[i].Way == LookedUp {
			directory.Resolver(via)
		} else if via.IsValid() {
			directory.Proxy(via)
		}
	}
	byKey := l.tracesByKey(traces, directory)
	for _, key := range slices.Sorted(maps.Keys(byKey)) {
		common := 0
		for _, lead := range l.leads[key] {
			if lead.widespread(byKey[key], len(directory.names)) {
				common++
			} else {
				sightings = append(sightings, lead.within(byKey[key])...)
			}
		}
		if common == len(l.leads[key]) {
			stock = append(stock, key)
		}
	}
	slices.SortStableFunc(sightings, func(a, b Sighting) int {
		return cmp.Or(compareTraces(*a.Trace, *b.Trace), cmp.Compare(a.Watch.ID, b.Watch.ID), len(b.Key)-len(a.Key))
	})
	return slices.CompactFunc(sightings, func(a, b Sighting) bool { return a.Trace == b.Trace && a.Watch == b.Watch }), stock
}

func (l *Watchlist) tracesByKey(traces []Trace, directory *Directory) map[string][]Sighting {
	byKey := map[string][]Sighting{}
	for i := range traces {
		trace := &traces[i]
		host := directory.resolve(trace.Host, trace.Time)
		if host == "" || !trace.Way.isFile() && directory.relayed(host, trace) {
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

func (l lead) widespread(candidates []Sighting, estateSize int) bool {
	if l.relation == Itself {
		return false
	}
	before := map[string]bool{}
	for _, s := range candidates {
		if s.Trace.Time.Before(l.watch.Started) {
			before[s.Host] = true
		}
	}
	if l.relation == Contacted {
		return len(before) >= popularHosts
	}
	return len(before) >= stockHosts || len(before) >= fewStockHosts && 2*len(before) >= estateSize
}

// Spread says which hosts a sample has touched. The lists are sorted.
type Spread struct {
	// Saw are the hosts that had the sample or a file that it dropped.
	Saw []string
	// Contacted are those that reached for one of its addresses or domains.
	Contacted   []string
	First, Last time.Time
}

// Spreads sums sightings up by analysis id.
func Spreads(sightings []Sighting) map[string]*Spread {
	spreads := map[string]*Spread{}
	for _, s := range sightings {
		spread := spreads[s.Watch.ID]
		if spread == nil {
			spread = &Spread{First: s.Trace.Time}
			spreads[s.Watch.ID] = spread
		}
		list := &spread.Saw
		if s.Relation == Contacted {
			list = &spread.Contacted
		}
		if i, found := slices.BinarySearch(*list, s.Host); !found {
			*list = slices.Insert(*list, i, s.Host)
		}
		spread.Last = s.Trace.Time
	}
	return spreads
}
