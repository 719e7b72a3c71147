package host

import (
	"slices"
	"time"
)

// A dropped file is a stock one if, before the analysis, it was on stockHosts hosts, or on
// fewStockHosts and half the estate. An indicator takes more, since an outbreak looks the same.
const (
	stockHosts    = 5
	fewStockHosts = 3
	popularHosts  = 20

	// SmallEstate is the most hosts of which fewer than stockHosts can be half.
	SmallEstate = 2 * (stockHosts - 1)
)

// Survey has, for each dropped hash and indicator, when each of the earliest hosts first met it.
type Survey map[string]map[string]time.Time

// Survey takes traces that are in time order, and no earlier than those that it has had.
func (l *Watchlist) Survey(survey Survey, traces []Trace, directory *Directory) {
	for key, candidates := range l.tracesByKey(traces, directory) {
		if survey[key] == nil {
			survey[key] = map[string]time.Time{}
		}
		for _, s := range candidates {
			if _, known := survey[key][s.Host]; !known && len(survey[key]) < popularHosts {
				survey[key][s.Host] = s.Trace.Time
			}
		}
	}
}

// Stock returns the dropped hashes and indicators that were widespread before every analysis that
// has them, and need not be looked for again.
func (l *Watchlist) Stock(survey Survey, estateSize int) (stock []string) {
	for key, firsts := range survey {
		if !slices.ContainsFunc(l.leads[key], func(l lead) bool { return !l.widespread(firsts, estateSize) }) {
			stock = append(stock, key)
		}
	}
	return stock
}

func (l lead) widespread(firsts map[string]time.Time, estateSize int) bool {
	before := 0
	for _, first := range firsts {
		if first.Before(l.watch.Started) {
			before++
		}
	}
	switch l.relation {
	case Dropped:
		return before >= stockHosts || before >= fewStockHosts && 2*before >= estateSize
	case Contacted:
		return before >= popularHosts
	}
	return false
}
