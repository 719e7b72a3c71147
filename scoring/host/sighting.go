package host

import (
	"cmp"
	"maps"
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

// A dropped file is a stock one if, before the analysis, it was on stockHosts hosts, or on
// fewStockHosts and half the estate. An indicator takes more, since an outbreak looks the same.
const (
	stockHosts    = 5
	fewStockHosts = 3
	popularHosts  = 20

	// SmallEstate is the most hosts of which fewer than stockHosts can be half.
	SmallEstate = 2 * (stockHosts - 1)
)

// Sightings joins traces to samples, once for each key that they share. Stock lists the dropped hashes
// and indicators that were widespread before every analysis that has them, and need not be looked for again.
func (l *Watchlist) Sightings(traces []Trace, directory *Directory) (sightings []Sighting, stock []string) {
	byKey := l.tracesByKey(traces, directory)
	for _, key := range slices.Sorted(maps.Keys(byKey)) {
		common := 0
		for _, lead := range l.leads[key] {
			if lead.widespread(byKey[key], directory.Size) {
				common++
			} else {
				sightings = append(sightings, lead.within(byKey[key])...)
			}
		}
		if common == len(l.leads[key]) {
			stock = append(stock, key)
		}
	}
	return sightings, stock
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

// Spread says which hosts a sample has touched.
type Spread struct {
	// Saw are the hosts that had the sample or a file that it dropped.
	Saw map[string]bool
	// Contacted are those that reached for one of its addresses or domains.
	Contacted map[string]bool
	Span
}

// Spreads sums sightings up by analysis id.
type Spreads map[string]*Spread

// Add takes sightings in any order.
func (spreads Spreads) Add(s Sighting) {
	spread := spreads[s.Watch.ID]
	if spread == nil {
		spread = &Spread{Saw: map[string]bool{}, Contacted: map[string]bool{}}
		spreads[s.Watch.ID] = spread
	}
	if s.Relation == Contacted {
		spread.Contacted[s.Host] = true
	} else {
		spread.Saw[s.Host] = true
	}
	spread.Span = spread.join(Span{s.Trace.Time, s.Trace.Time})
}
