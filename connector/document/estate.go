package document

import (
	"bytes"
	"encoding/json"
	"maps"
	"net/netip"
	"slices"

	"malrisk/scoring"
	"malrisk/scoring/host"
	"malrisk/scoring/traffic"
)

// Baseline is one host's traffic baseline for a period.
type Baseline struct {
	Header
	Source struct {
		IP netip.Addr `json:"ip"`
	} `json:"source"`
	Malrisk struct {
		Format   int               `json:"format"`
		Period   string            `json:"period"`
		Model    Ref               `json:"model"`
		Baseline *traffic.Baseline `json:"baseline"`
	} `json:"malrisk"`
}

// NewBaseline names a baseline by a hash of its content.
func NewBaseline(period scoring.Period, baseline *traffic.Baseline) *Baseline {
	doc := &Baseline{Header: NewHeader("baselines", scoring.ID(period.String(), baseline.Host.String()), period.Start)}
	content, _ := json.Marshal(baseline) // a fault shows when the document is written
	info := &doc.Malrisk
	doc.Source.IP, info.Format, info.Period, info.Baseline = baseline.Host, Format, period.String(), baseline
	info.Model.ID = scoring.ID(string(content))
	return doc
}

// Journal is what a host's events of one day showed.
type Journal struct {
	Header
	Host    Machine `json:"host"`
	Malrisk struct {
		Format int `json:"format"`
		// Nameless says that the host is an address, and OwnEvents that it was not merely probed.
		Nameless  bool          `json:"nameless,omitempty"`
		OwnEvents bool          `json:"own_events,omitempty"`
		Journal   *host.Journal `json:"journal"`
	} `json:"malrisk"`
}

// NewJournal wraps a journal.
func NewJournal(journal *host.Journal) *Journal {
	doc := &Journal{Header: NewHeader("journals", journal.ID(), journal.Day)}
	doc.Host = Machine{journal.Host, slices.SortedFunc(maps.Keys(journal.Addresses), netip.Addr.Compare)}
	info := &doc.Malrisk
	info.Format, info.Nameless, info.OwnEvents, info.Journal = Format, host.AddressOf(journal.Host).IsValid(), journal.HasOwnEvents(), journal
	return doc
}

// Trace is a file that a host had on a day, or its contact with a sample's address or domain.
type Trace struct {
	Header
	Malrisk struct {
		Format int `json:"format"`
		// Nameless says that the host is an address.
		Nameless bool       `json:"nameless,omitempty"`
		Trace    host.Trace `json:"trace"`
	} `json:"malrisk"`
}

// NewTrace wraps a trace.
func NewTrace(trace host.Trace) *Trace {
	doc := &Trace{Header: NewHeader("traces", trace.ID(), trace.Time)}
	doc.Malrisk.Format, doc.Malrisk.Nameless, doc.Malrisk.Trace = Format, host.AddressOf(trace.Host).IsValid(), trace
	return doc
}

// Sighting is a trace that points to an analysis by one key.
type Sighting struct {
	Header
	Malrisk struct {
		Format int `json:"format"`
		// Withdrawn marks one that no longer holds, until its host and sample have been put right.
		Withdrawn bool          `json:"withdrawn,omitempty"`
		Sighting  host.Sighting `json:"sighting"`
	} `json:"malrisk"`
}

// NewSighting names a sighting by a hash of its content.
func NewSighting(sighting host.Sighting) *Sighting {
	sighting.Watch = sighting.Watch.Summary()
	content, _ := json.Marshal(sighting) // a fault shows when the document is written
	doc := &Sighting{Header: NewHeader("sightings", scoring.ID(string(content)), sighting.Trace.Time)}
	doc.Malrisk.Format, doc.Malrisk.Sighting = Format, sighting
	return doc
}

// Watch is what hosts are searched for on behalf of an analysis, and what was found.
type Watch struct {
	Header
	Malrisk struct {
		Format int `json:"format"`
		// Month is the partition of the analysis's digest.
		Month string `json:"month"`
		// Pending says that the hosts job has yet to see the watch as it is now. FormerKeys are
		// those that it has lost since that job last did.
		Pending    bool        `json:"pending,omitempty"`
		FormerKeys []string    `json:"former_keys,omitempty"`
		Watch      *host.Watch `json:"watch"`
		Found      Found       `json:"found"`
	} `json:"malrisk"`
}

// Found is the estate's part in a sample's result.
type Found struct {
	Hosts Spread `json:"hosts"`
	// GuestHits are the rules that the guest's own events fired.
	GuestHits []scoring.Hit `json:"guest_hits,omitempty"`
}

// NewWatch returns the watch for a scored sample.
func NewWatch(sample *scoring.Sample, result *Sample, found Found) *Watch {
	doc := &Watch{Header: NewHeader("watches", sample.ID, sample.Time())}
	info := &doc.Malrisk
	info.Format, info.Month, info.Pending = Format, sample.Run.Month, true
	info.Watch, info.Found = host.NewWatch(sample, result.Verdict()), found
	doc.Event.End = info.Watch.Span().Last.UTC()
	return doc
}

// Succeeds is the policy for writing a watch over the stored one. If they differ, the new one
// takes note of the keys that it lacks.
func (w *Watch) Succeeds(stored *Watch) bool {
	next, old := &w.Malrisk, &stored.Malrisk
	kept := scoring.Distinct(next.Watch.Keys())
	next.FormerKeys = slices.DeleteFunc(scoring.Distinct(append(old.Watch.Keys(), old.FormerKeys...)), func(key string) bool {
		_, found := slices.BinarySearch(kept, key)
		return found
	})
	// As text, since a stored time or empty list does not read back as the same value.
	a, errA := json.Marshal([]any{next.Watch, next.Found})
	b, errB := json.Marshal([]any{old.Watch, old.Found})
	return errA != nil || errB != nil || !bytes.Equal(a, b)
}
