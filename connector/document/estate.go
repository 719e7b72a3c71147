package document

import (
	"maps"
	"net/netip"
	"slices"

	"github.com/goccy/go-json"

	"malrisk/scoring"
	"malrisk/scoring/host"
)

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
