package host

import (
	"cmp"
	"maps"
	"math"
	"net/netip"
	"slices"
	"strings"
	"time"

	"malrisk/scoring"
)

// Result is a host's score for a day.
type Result struct {
	// Host is a name, or an address that no host's events have claimed.
	Host      string
	Addresses []netip.Addr
	Day       time.Time
	Score     float64
	Level     scoring.Level
	// Evidence is strongest first. Its contributions add up to the score.
	Evidence []Evidence
}

// ID is the same for every result of one host and day.
func (r *Result) ID() string { return scoring.ID(r.Host, r.Day.Format(time.DateOnly)) }

// Reason gives the strongest evidence in a sentence.
func (r *Result) Reason() string {
	if len(r.Evidence) == 0 {
		return r.Host + " showed nothing of note."
	}
	var says []string
	for _, e := range r.Evidence {
		if len(says) == 0 || e.Contribution > 0 && len(says) < maxExamples {
			says = append(says, e.Says)
		}
	}
	return r.Host + " " + strings.Join(says, "; ") + "."
}

// Corroborated reports whether there is more against the host than its traffic profile.
func (r *Result) Corroborated() bool {
	return slices.ContainsFunc(r.Evidence, func(e Evidence) bool { return e.Kind != Traffic && e.Points > scoring.LowTop })
}

// dossier is everything about one host and day.
type dossier struct {
	// journals are several when some name only an address of the host.
	journals  []*Journal
	sightings []Sighting
	anomalies []Anomaly
	// addresses are those through which it has sightings and anomalies.
	addresses []netip.Addr
}

// Score returns a result for each host and day that has events of its own or evidence, highest
// first. The directory must have the bindings of the addresses that stand for hosts.
func Score(directory *Directory, journals []*Journal, sightings []Sighting, anomalies []Anomaly) []*Result {
	dossiers := make(map[hostTime]*dossier, len(journals))
	open := func(host string, at time.Time) *dossier {
		key := hostTime{directory.resolve(host, at), dayOf(at)}
		if dossiers[key] == nil {
			dossiers[key] = &dossier{}
		}
		return dossiers[key]
	}
	for _, j := range journals {
		d := open(j.Host, j.Day.Add(12*time.Hour))
		d.journals = append(d.journals, j)
	}
	for _, s := range distinct(sightings) {
		d := open(s.Host, s.Trace.Time)
		d.sightings = append(d.sightings, s)
		if address := AddressOf(s.Trace.Host); address.IsValid() {
			d.addresses = append(d.addresses, address)
		}
	}
	for _, a := range anomalies {
		d := open(a.Address.String(), a.Start)
		d.anomalies, d.addresses = append(d.anomalies, a), append(d.addresses, a.Address)
	}
	var results []*Result
	for key, d := range dossiers {
		if result := d.result(key); key.host != "" && (result.Evidence != nil || slices.ContainsFunc(d.journals, (*Journal).HasOwnEvents)) {
			results = append(results, result)
		}
	}
	slices.SortFunc(results, func(a, b *Result) int {
		return cmp.Or(cmp.Compare(b.Score, a.Score), b.Day.Compare(a.Day), strings.Compare(a.Host, b.Host))
	})
	return results
}

// maxEvidence bounds a document, should a host hold a whole collection of samples.
const maxEvidence = 50

func (d *dossier) journal(key hostTime) *Journal {
	if len(d.journals) == 1 {
		return d.journals[0]
	}
	merged := newJournal(key.host, key.time)
	for _, j := range d.journals {
		merged.Merge(j)
	}
	return merged
}

func (d *dossier) result(key hostTime) *Result {
	journal := d.journal(key)
	addresses := slices.AppendSeq(d.addresses, maps.Keys(journal.Addresses))
	slices.SortFunc(addresses, netip.Addr.Compare)
	evidence := slices.Concat(sightingEvidence(d.sightings), activityEvidence(journal.Acts), anomalyEvidence(d.anomalies))
	evidence = append(evidence, corroboration(journal, evidence)...)
	slices.SortFunc(evidence, func(a, b Evidence) int {
		return cmp.Or(cmp.Compare(b.Points, a.Points), cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.Cause, b.Cause))
	})
	evidence = evidence[:min(len(evidence), maxEvidence)]
	score := combine(evidence)
	return &Result{Host: key.host, Day: key.time, Score: score, Level: scoring.LevelOf(score), Evidence: evidence, Addresses: slices.Compact(addresses)}
}

// combine takes the evidence, strongest first, as independent witnesses, and notes what each
// added. Only the strongest sighting and contact count: ten adware files are not one ransomware.
func combine(evidence []Evidence) (score float64) {
	ceiling := float64(scoring.MediumTop)
	if slices.ContainsFunc(evidence, func(e Evidence) bool { return e.Kind != Traffic && e.Kind != Intrusion && e.Points > scoring.LowTop }) {
		ceiling = 100
	}
	counted := map[Kind]bool{}
	for i := range evidence {
		e := &evidence[i]
		if !counted[e.Kind] {
			next := round(min(ceiling, score+(100-score)*e.Points/100))
			e.Contribution, score = round(next-score), next
		}
		e.Points, counted[e.Kind] = round(e.Points), e.Kind == Sighted || e.Kind == Contact
	}
	return score
}

func round(points float64) float64 { return math.Round(points*100) / 100 }
