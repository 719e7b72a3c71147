package host

import (
	"cmp"
	"maps"
	"net/netip"
	"slices"
	"sort"
	"time"

	"malrisk/scoring"
	"malrisk/scoring/activity"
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

// keeps reports whether a journal is a guest's. An address proves it only if it was held during an
// analysis: a laptop with VirtualBox has the same private range as a sandbox.
func (g *Guests) keeps(j *Journal) bool {
	for address, span := range j.Addresses {
		if g.during(address.String(), span) != nil {
			return true
		}
	}
	return g.runs[j.Host] != nil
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

// Witness gathers what guests' own Beats saw during analyses. It is not safe for concurrent use.
type Witness struct {
	guests   *Guests
	rules    *activity.Rules
	sieve    *activity.Matcher
	matchers map[string]*activity.Matcher
}

// NewWitness returns a witness that has seen nothing.
func NewWitness(guests *Guests, rules *activity.Rules) *Witness {
	return &Witness{guests, rules, rules.NewMatcher(), map[string]*activity.Matcher{}}
}

// Add takes an observation of any machine.
func (w *Witness) Add(o *scoring.Observation) {
	if o.Event.Kind == "" {
		return
	}
	run := w.guests.runOf(o)
	if run == nil || w.sieve.Matching(&o.Event) == nil {
		return
	}
	if w.matchers[run.ID] == nil {
		w.matchers[run.ID] = w.rules.NewMatcher()
	}
	w.matchers[run.ID].Event(&o.Event)
}

// Hits returns the rules that fired, by analysis id.
func (w *Witness) Hits() map[string][]scoring.Hit {
	hits := map[string][]scoring.Hit{}
	for id, matcher := range w.matchers {
		if found := matcher.Evidence().Hits; found != nil {
			hits[id] = found
		}
	}
	return hits
}

// WithHits returns a sample with its guest's hits added to its own. The report's example stands
// where both saw the same thing.
func WithHits(sample *scoring.Sample, guest []scoring.Hit) *scoring.Sample {
	if len(guest) == 0 {
		return sample
	}
	joined := *sample
	hits := slices.Concat(sample.Evidence.Hits, guest)
	slices.SortStableFunc(hits, func(a, b scoring.Hit) int { return cmp.Compare(a.Rule, b.Rule) })
	joined.Active, joined.Evidence.Hits = true, slices.CompactFunc(hits, func(a, b scoring.Hit) bool { return a.Rule == b.Rule })
	return &joined
}

func isAddress(host string) (netip.Addr, bool) {
	address, err := netip.ParseAddr(host)
	return address, err == nil
}
