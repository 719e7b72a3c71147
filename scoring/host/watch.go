package host

import (
	"cmp"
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

// Keys returns every hash, address and domain that the watch has.
func (w *Watch) Keys() []string { return slices.Concat(w.Hashes, w.Dropped, w.Indicators) }

// Summary returns what evidence says of the sample, without what is searched for.
func (w *Watch) Summary() *Watch {
	return &Watch{ID: w.ID, Subject: w.Subject, Name: w.Name, Started: w.Started, Verdict: w.Verdict}
}
