package host

import (
	"cmp"
	"net/netip"
	"slices"
	"time"

	"malrisk/scoring"
	"malrisk/scoring/indicator"
)

// Reach is how long before or after an analysis a sighting counts.
const Reach = 30 * 24 * time.Hour

// Watch is what hosts are searched for on behalf of one analysis.
type Watch struct {
	ID      string    `json:"id"`
	Subject string    `json:"subject"`
	Name    string    `json:"name,omitempty"`
	Started time.Time `json:"started"`
	Ended   time.Time `json:"ended,omitzero"`
	Verdict
	Guest      scoring.Guest `json:"guest,omitzero"`
	Hashes     []string      `json:"hashes,omitempty"`
	Dropped    []string      `json:"dropped,omitempty"`
	Indicators []string      `json:"indicators,omitempty"`
}

// Verdict is how a sample was scored. An unscorable one has no level.
type Verdict struct {
	Score    float64       `json:"score"`
	Level    scoring.Level `json:"level,omitempty"`
	Category string        `json:"category,omitempty"`
	Family   string        `json:"family,omitempty"`
}

// emptyHashes are those of no bytes. Reports that leave out sizes still have these.
var emptyHashes = []string{
	"d41d8cd98f00b204e9800998ecf8427e", "da39a3ee5e6b4b0d3255bfef95601890afd80709",
	"e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855",
}

// trivialSize covers flag files and the mark of the web, which any program may write.
const trivialSize = 32

func hashesOf(file scoring.File) []string {
	hashes := scoring.Distinct([]string{file.SHA256, file.SHA1, file.MD5})
	if slices.ContainsFunc(hashes, func(hash string) bool { return slices.Contains(emptyHashes, hash) }) {
		return nil
	}
	return hashes
}

// NewWatch returns the watch for a scored sample.
func NewWatch(sample *scoring.Sample, verdict Verdict) *Watch {
	w := &Watch{
		ID: sample.ID, Subject: sample.Subject(), Name: cmp.Or(sample.Target.Name, sample.Target.URL),
		Started: sample.Time(), Ended: sample.Run.Ended, Verdict: verdict, Guest: sample.Run.Guest,
		Hashes: hashesOf(sample.Target.File),
	}
	for _, file := range sample.Dropped {
		hashes := hashesOf(file)
		if (file.Size == 0 || file.Size > trivialSize) && len(hashes) > 0 && !slices.Contains(w.Hashes, hashes[0]) {
			w.Dropped = append(w.Dropped, hashes...)
		}
	}
	for _, text := range slices.Concat(sample.Indicators.IPs, sample.Indicators.Domains, sample.Indicators.URLs) {
		if name := indicator.Host(text); !indicator.Common(name) {
			w.Indicators = append(w.Indicators, name)
		}
	}
	w.Dropped, w.Indicators = scoring.Distinct(w.Dropped), scoring.Distinct(w.Indicators)
	return w
}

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

func (l *Watchlist) has(key string) bool                { return l.leads[key] != nil }
func (l *Watchlist) hasAddress(address netip.Addr) bool { return l.addresses[address] }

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
