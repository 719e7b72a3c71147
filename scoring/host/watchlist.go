package host

import (
	"net/netip"
	"slices"

	"malrisk/scoring"
)

// Relation is what a hash, address or domain is to a sample.
type Relation string

// The relations.
const (
	Itself    Relation = "sample"
	Dropped   Relation = "dropped"
	Contacted Relation = "indicator"
)

type lead struct {
	watch    *Watch
	relation Relation
}

// Watchlist finds the samples that a hash, address or domain points to. It is safe for concurrent use.
type Watchlist struct {
	leads     map[string][]lead
	addresses map[netip.Addr]bool
}

// NewWatchlist indexes watches, leaving out what unrelated samples share and what belongs to harmless ones.
func NewWatchlist(watches []*Watch) *Watchlist {
	l := &Watchlist{leads: map[string][]lead{}, addresses: map[netip.Addr]bool{}}
	droppers, callers := map[string][]*Watch{}, map[string][]*Watch{}
	for _, w := range watches {
		for _, hash := range w.Hashes {
			l.leads[hash] = append(l.leads[hash], lead{w, Itself})
		}
		for _, hash := range w.Dropped {
			droppers[hash] = append(droppers[hash], w)
		}
		for _, name := range w.Indicators {
			callers[name] = append(callers[name], w)
		}
	}
	for hash, sharers := range droppers {
		if k := kinOf(sharers); k.families < 2 && k.families+k.unnamed < 3 && k.harmless == 0 {
			l.follow(hash, sharers, Dropped, scoring.Medium)
		}
	}
	for name, sharers := range callers {
		// A loader and its payloads are different families with one server, so more may share an indicator.
		if k := kinOf(sharers); k.families+k.unnamed < 5 && k.harmless < 2 {
			l.follow(name, sharers, Contacted, scoring.High)
		}
	}
	return l
}

func (l *Watchlist) follow(key string, watches []*Watch, relation Relation, least scoring.Level) {
	for _, w := range watches {
		if w.Level.AtLeast(least) {
			l.leads[key] = append(l.leads[key], lead{w, relation})
			if address, err := netip.ParseAddr(key); err == nil {
				l.addresses[address] = true
			}
		}
	}
}

// manyKin is so far above what may share a key that no further analyses would bring the count back.
const manyKin = 50

// Commonplace returns the dropped hashes and indicators that these watches alone show to say
// nothing of any sample, whatever other watches have them.
func Commonplace(watches []*Watch) map[string]bool {
	sharers, common := map[string][]*Watch{}, map[string]bool{}
	for _, w := range watches {
		for _, key := range slices.Concat(w.Dropped, w.Indicators) {
			sharers[key] = append(sharers[key], w)
		}
	}
	for key, watches := range sharers {
		if len(watches) < manyKin {
			continue
		}
		if k := kinOf(watches); k.families+k.unnamed+k.harmless >= manyKin {
			common[key] = true
		}
	}
	return common
}

// kin counts the distinct families among samples, and the distinct files that have none or are harmless.
type kin struct{ families, unnamed, harmless int }

func kinOf(watches []*Watch) kin {
	best := map[string]*Watch{} // a file that lay low in one run is not harmless
	for _, w := range watches {
		if known := best[w.Subject]; known == nil || w.Score > known.Score {
			best[w.Subject] = w
		}
	}
	var k kin
	var families []string
	for _, w := range best {
		switch {
		case w.Family != "":
			families = append(families, w.Family)
		case w.Level == scoring.Low:
			k.harmless++
		default:
			k.unnamed++
		}
	}
	k.families = len(scoring.Distinct(families))
	return k
}

func (l *Watchlist) has(key string) bool { return l.leads[key] != nil }

// First returns the earliest of the analyses that a key points to, or nil.
func (l *Watchlist) First(key string) (first *Watch) {
	for _, lead := range l.leads[key] {
		if first == nil || lead.watch.Started.Before(first.Started) {
			first = lead.watch
		}
	}
	return first
}

// Keys returns, sorted, the hashes, addresses and domains that have one of the relations to a sample.
func (l *Watchlist) Keys(relations ...Relation) []string {
	var keys []string
	for key, leads := range l.leads {
		if slices.ContainsFunc(leads, func(l lead) bool { return slices.Contains(relations, l.relation) }) {
			keys = append(keys, key)
		}
	}
	slices.Sort(keys)
	return keys
}
