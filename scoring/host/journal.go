// Package host gives each host one explained score a day, from the samples that touched it, the
// activities in its own events, and its traffic.
package host

import (
	"cmp"
	"maps"
	"net/netip"
	"slices"
	"time"

	"malrisk/scoring"
)

// Journal is what one host's events of one day showed. Merging in events that it already has
// changes nothing, so a window may be read any number of times.
type Journal struct {
	// Host is a name, or an address when the events gave none.
	Host      string              `json:"host"`
	Day       time.Time           `json:"day"`
	Addresses map[netip.Addr]Span `json:"addresses,omitempty"`
	// Acts has the first act of each rule that fired.
	Acts map[string]Act `json:"acts,omitempty"`
	// Loads has the peak processor use, in percent, by window of the day.
	Loads map[int]int `json:"loads,omitempty"`
	// Outages are the windows of the day in which an uptime check failed.
	Outages map[int]bool `json:"outages,omitempty"`
}

// Span is a closed interval.
type Span struct {
	First time.Time `json:"first"`
	Last  time.Time `json:"last"`
}

func (s Span) join(other Span) Span {
	if s.First.IsZero() || other.First.Before(s.First) {
		s.First = other.First
	}
	if other.Last.After(s.Last) {
		s.Last = other.Last
	}
	return s
}

func (s Span) distance(t time.Time) time.Duration { return max(0, s.First.Sub(t), t.Sub(s.Last)) }

// Act is a rule that fired on a host.
type Act struct {
	scoring.Hit
	Time time.Time `json:"time"`
	// By is the program or user that did it.
	By string `json:"by,omitempty"`
}

func compareActs(a, b Act) int {
	return cmp.Or(a.Time.Compare(b.Time), cmp.Compare(a.Example, b.Example), cmp.Compare(a.By, b.By))
}

func keepFirst(acts map[string]Act, rule string, act Act) {
	if known, ok := acts[rule]; !ok || compareActs(act, known) < 0 {
		acts[rule] = act
	}
}

func newJournal(host string, day time.Time) *Journal {
	return &Journal{
		Host: host, Day: day,
		Addresses: map[netip.Addr]Span{}, Acts: map[string]Act{}, Loads: map[int]int{}, Outages: map[int]bool{},
	}
}

// ID is the same for every journal of one host and day.
func (j *Journal) ID() string { return scoring.ID(j.Host, j.Day.Format(time.DateOnly)) }

// HasOwnEvents is false for a journal that only uptime checks have written in.
func (j *Journal) HasOwnEvents() bool {
	return len(j.Outages) == 0 || len(j.Addresses)+len(j.Acts)+len(j.Loads) > 0
}

// Merge adds an earlier journal of the same host and day to one that a Collector made.
func (j *Journal) Merge(earlier *Journal) {
	for address, span := range earlier.Addresses {
		j.Addresses[address] = j.Addresses[address].join(span)
	}
	for rule, act := range earlier.Acts {
		keepFirst(j.Acts, rule, act)
	}
	for window, load := range earlier.Loads {
		j.Loads[window] = max(j.Loads[window], load)
	}
	maps.Copy(j.Outages, earlier.Outages)
}

// Way is how a host met a file, an address or a domain.
type Way string

// The ways.
const (
	Ran       Way = "ran"
	Stored    Way = "stored"
	Connected Way = "connected"
	LookedUp  Way = "looked-up"
)

// IsFile is false for a contact.
func (w Way) IsFile() bool { return w == Ran || w == Stored }

// Trace is the first time in a day that a host met something in one way.
type Trace struct {
	// Host is a name, or an address when the event gave none.
	Host string    `json:"host"`
	Time time.Time `json:"time"`
	Way  Way       `json:"way"`
	// Keys are a file's hashes, or one address or domain.
	Keys []string `json:"keys"`
	Path string   `json:"path,omitempty"`
	// Via is the estate's resolver or proxy that the contact went through.
	Via netip.Addr `json:"via,omitzero"`
}

// ID is the same for every trace of one host, day, way and thing.
func (t *Trace) ID() string {
	return scoring.ID(append([]string{t.Host, t.Time.Format(time.DateOnly), string(t.Way), t.Via.String()}, t.Keys...)...)
}

func compareTraces(a, b Trace) int {
	return cmp.Or(a.Time.Compare(b.Time), cmp.Compare(a.Host, b.Host), cmp.Compare(a.Way, b.Way),
		slices.Compare(a.Keys, b.Keys), cmp.Compare(a.Path, b.Path), a.Via.Compare(b.Via))
}

func dayOf(t time.Time) time.Time { return scoring.Daily.PeriodOf(t).Start }
