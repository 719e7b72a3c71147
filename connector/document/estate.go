package document

import (
	"encoding/json"
	"net/netip"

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
	Malrisk struct {
		Format  int           `json:"format"`
		Journal *host.Journal `json:"journal"`
	} `json:"malrisk"`
}

// NewJournal wraps a journal.
func NewJournal(journal *host.Journal) *Journal {
	doc := &Journal{Header: NewHeader("journals", journal.ID(), journal.Day)}
	doc.Malrisk.Format, doc.Malrisk.Journal = Format, journal
	return doc
}

// Trace is a file that a host had on a day, or its contact with a sample's address or domain.
type Trace struct {
	Header
	Malrisk struct {
		Format int        `json:"format"`
		Trace  host.Trace `json:"trace"`
	} `json:"malrisk"`
}

// NewTrace wraps a trace.
func NewTrace(trace host.Trace) *Trace {
	doc := &Trace{Header: NewHeader("traces", trace.ID(), trace.Time)}
	doc.Malrisk.Format, doc.Malrisk.Trace = Format, trace
	return doc
}

// Watch is what hosts are searched for on behalf of an analysis, and what was found.
type Watch struct {
	Header
	Malrisk struct {
		Format int `json:"format"`
		// Month is the partition of the analysis's digest.
		Month string      `json:"month"`
		Watch *host.Watch `json:"watch"`
		Found Found       `json:"found"`
	} `json:"malrisk"`
}

// Found is the estate's part in a sample's result.
type Found struct {
	Hosts Spread `json:"hosts"`
	// GuestHits are the rules that the guest's own events fired. GuestEvents is a hash of what there
	// was to read when they were looked for.
	GuestHits   []scoring.Hit `json:"guest_hits,omitempty"`
	GuestEvents string        `json:"guest_events,omitempty"`
}

// NewWatch returns the watch for a scored sample.
func NewWatch(sample *scoring.Sample, result *Sample, found Found) *Watch {
	doc := &Watch{Header: NewHeader("watches", sample.ID, sample.Time())}
	info := &doc.Malrisk
	info.Format, info.Month, info.Watch, info.Found = Format, sample.Run.Month, host.NewWatch(sample, result.Verdict()), found
	return doc
}
