package host

import (
	"maps"
	"slices"
	"sort"
	"time"

	"malrisk/scoring"
)

// longestRun stands for the end of an analysis whose report gives none.
const longestRun = 10 * time.Minute

// Span is the time during which the sample had the guest.
func (w *Watch) Span() Span {
	if w.Ended.Before(w.Started) {
		return Span{w.Started, w.Started.Add(longestRun)}
	}
	return Span{w.Started, w.Ended}
}

// Guests knows the sandboxes' machines from the reports.
type Guests struct {
	estate scoring.Estate
	// runs has each guest name's and address's analyses, in time order.
	runs map[string][]*Watch
}

// NewGuests learns the guests of some analyses.
func NewGuests(estate scoring.Estate, watches []*Watch) *Guests {
	g := &Guests{estate, map[string][]*Watch{}}
	for _, w := range slices.SortedStableFunc(slices.Values(watches), func(a, b *Watch) int { return a.Started.Compare(b.Started) }) {
		for _, name := range slices.Concat(w.Guest.Names, w.Guest.Addresses) {
			if name = estate.HostName(name); name != "" {
				g.runs[name] = append(g.runs[name], w)
			}
		}
	}
	return g
}

// Names returns the guests' names and addresses, sorted.
func (g *Guests) Names() []string { return slices.Sorted(maps.Keys(g.runs)) }

// during returns the analyses that had the guest at a time in the span. A guest runs one at a
// time, but sandboxes name their guests alike.
func (g *Guests) during(guest string, span Span) (found []*Watch) {
	const longestEver = 2 * time.Hour
	runs := g.runs[guest]
	from := sort.Search(len(runs), func(i int) bool { return runs[i].Started.After(span.First.Add(-longestEver)) })
	for _, w := range runs[from:] {
		if w.Started.After(span.Last) {
			break
		}
		if !w.Span().Last.Before(span.First) {
			found = append(found, w)
		}
	}
	return found
}

// Among returns the guests that the reports name and the journals' hosts that are guests, each with
// the start of its last analysis. An address proves a host a guest only if it was held during an
// analysis: a laptop with VirtualBox has the same private range as a sandbox.
func (g *Guests) Among(journals []*Journal) map[string]time.Time {
	guests := map[string]time.Time{}
	note := func(name string, runs []*Watch) {
		if last := len(runs) - 1; last >= 0 && !runs[last].Started.Before(guests[name]) {
			guests[name] = runs[last].Started
		}
	}
	for name, runs := range g.runs {
		note(name, runs)
	}
	for _, j := range journals {
		for address, span := range j.Addresses {
			note(j.Host, g.during(address.String(), span))
		}
	}
	return guests
}

// runOf returns the analysis whose guest made an observation, if there is exactly one.
func (g *Guests) runOf(o *scoring.Observation) *Watch {
	// A guest's clock is often months out, so the time of indexing counts too.
	for _, at := range []time.Time{o.Time, o.Ingested} {
		byName := g.during(g.estate.HostName(o.Host), Span{at, at})
		var byAddress []*Watch
		for _, address := range o.Addresses {
			byAddress = append(byAddress, g.during(address.String(), Span{at, at})...)
		}
		both := slices.DeleteFunc(slices.Clone(byName), func(w *Watch) bool { return !slices.Contains(byAddress, w) })
		for _, runs := range [][]*Watch{both, byName, byAddress} {
			if runs = slices.Compact(runs); len(runs) == 1 {
				return runs[0]
			}
		}
	}
	return nil
}
