package sandbox

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"time"

	"github.com/go-faster/jx"

	"malrisk/scoring"
	"malrisk/scoring/activity"
)

// Reader makes digests. It is safe for concurrent use.
type Reader struct {
	Rules *activity.Rules
	// Zone is the sandbox's time zone, for times that state none.
	Zone *time.Location
	// Scans admits bare antivirus results, which have labels and no analysis.
	Scans bool
}

// Report is a document being read. Where a sandbox indexes calls apart from their report, they
// are added with AddChunk or AddCall before Digest.
type Report struct {
	// ChunkIDs are the ids of CAPE's call chunks, in order.
	ChunkIDs []string
	// Indexing is set for a report from Cuckoo's index, whose calls carry the same two values.
	Indexing struct{ Task, Time string }

	reader         *Reader
	sample         scoring.Sample
	behavior       *behavior
	format         string
	seen           map[string]bool
	started, ended string
	// techniques are the ATT&CK ids that CAPE lists apart from the signatures, by signature.
	techniques map[string][]string
	// malformed is the first section of the wrong type; it matters only if this is a report.
	malformed error
}

const (
	maxDocumentSize = 2 << 30
	decoderBuffer   = 64 << 10
)

var errTooLarge = errors.New("larger than the limit of 2 GiB")

// Read reads one JSON document.
func (r *Reader) Read(document io.Reader) (*Report, error) {
	stream := streams.Get().(*stream)
	defer streams.Put(stream)
	stream.reset(document)
	return r.next(stream)
}

func (r *Reader) next(stream *stream) (*Report, error) {
	report := &Report{reader: r, behavior: newBehavior(r.Rules), seen: map[string]bool{}, techniques: map[string][]string{}}
	stream.left = maxDocumentSize
	if err := report.readSections(stream.decoder); err != nil {
		return nil, stream.explain(err)
	}
	found := slices.IndexFunc(formats, func(f format) bool { return f.recognises(report) })
	switch {
	case found < 0 && (report.seen["pid"] && report.seen["calls"] || report.Indexing.Time != "" && !report.seen["info"] && !report.seen["target"]):
		return nil, ErrPartOfReport
	case found < 0:
		return nil, ErrNotReport
	case formats[found].name == antivirusScan.name && !r.Scans:
		return nil, fmt.Errorf("an antivirus result, %w", ErrNotReport)
	}
	report.format = formats[found].name
	return report, report.malformed
}

func (r *Report) readSections(d *jx.Decoder) error {
	return fields(d, func(key []byte) error {
		read := sections[string(key)]
		if read == nil {
			return d.Skip()
		}
		r.seen[string(key)] = true
		return read(r, d)
	})
}

// expect notes a section that the score depends on and that has content of another type: passing
// over it would understate the risk. An empty value of any type is how sandboxes write "none".
func (r *Report) expect(d *jx.Decoder, want jx.Type, name string, read func() error) error {
	got := d.Next()
	if got == want {
		return read()
	}
	raw, err := d.Raw()
	if !slices.Contains([]string{"null", "false", `""`, "[]", "{}"}, string(raw)) {
		r.reject(fmt.Errorf("%q should be a JSON %s, not a %s", name, want, got))
	}
	return err
}

func (r *Report) reject(err error) { r.malformed = cmp.Or(r.malformed, err) }

// HasCalls reports whether any call has been read.
func (r *Report) HasCalls() bool { return len(r.behavior.events) > 0 }

// Digest ends the reading.
func (r *Report) Digest() *scoring.Sample {
	sample := &r.sample
	sample.Run.Sandbox = r.format
	sample.Run.Started, sample.Run.Ended = parseTime(r.started, r.reader.Zone), parseTime(r.ended, r.reader.Zone)
	// The start enters the id as written, read as UTC: correcting the zone must not make a second analysis.
	written := parseTime(cmp.Or(r.started, r.ended), time.UTC)
	sample.ID = scoring.ID(sample.Run.Task, strconv.FormatInt(written.Unix(), 10), sample.Subject())
	sample.Run.Month = scoring.Month(written)
	for i := range sample.Signatures {
		signature := &sample.Signatures[i]
		signature.Techniques = scoring.Distinct(append(signature.Techniques, r.techniques[signature.Name]...))
		r.behavior.matcher.Signature(*signature)
	}
	slices.SortFunc(sample.AVLabels, func(a, b scoring.AVLabel) int {
		return cmp.Or(cmp.Compare(a.Engine, b.Engine), cmp.Compare(a.Label, b.Label))
	})
	sample.AVLabels = slices.CompactFunc(sample.AVLabels, func(a, b scoring.AVLabel) bool { return a.Engine == b.Engine })
	sample.Detections = slices.Compact(sample.Detections)
	sample.Run.Guest.Names, sample.Run.Guest.Addresses = scoring.Distinct(sample.Run.Guest.Names), scoring.Distinct(sample.Run.Guest.Addresses)
	sample.Indicators = tidyIndicators(sample.Indicators)
	r.behavior.finish(sample)
	return sample
}
