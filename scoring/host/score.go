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
	journal   *Journal
	sightings []Sighting
	anomalies []Anomaly
	present   bool
}

// Score returns a result for each host and day that has events of its own or evidence, highest
// first. The directory must have the bindings of the addresses that stand for hosts.
func Score(directory *Directory, journals []*Journal, sightings []Sighting, anomalies []Anomaly) []*Result {
	dossiers := map[hostTime]*dossier{}
	open := func(host string, at time.Time) *dossier {
		key := hostTime{directory.resolve(host, at), dayOf(at)}
		if dossiers[key] == nil {
			dossiers[key] = &dossier{journal: newJournal(key.host, key.time)}
		}
		return dossiers[key]
	}
	for _, j := range journals {
		d := open(j.Host, j.Day.Add(12*time.Hour))
		d.journal.Merge(j)
		d.present = d.present || j.HasOwnEvents()
	}
	for _, s := range distinct(sightings) {
		d := open(s.Host, s.Trace.Time)
		d.sightings = append(d.sightings, s)
		if address := AddressOf(s.Trace.Host); address.IsValid() {
			d.journal.Addresses[address] = Span{}
		}
	}
	for _, a := range anomalies {
		d := open(a.Address.String(), a.Start)
		d.anomalies, d.journal.Addresses[a.Address] = append(d.anomalies, a), Span{}
	}
	var results []*Result
	for key, d := range dossiers {
		if result := d.result(); key.host != "" && (d.present || result.Evidence != nil) {
			results = append(results, result)
		}
	}
	slices.SortFunc(results, func(a, b *Result) int {
		return cmp.Or(cmp.Compare(b.Score, a.Score), b.Day.Compare(a.Day), cmp.Compare(a.Host, b.Host))
	})
	return results
}

// maxEvidence bounds a document, should a host hold a whole collection of samples.
const maxEvidence = 50

func (d *dossier) result() *Result {
	evidence := slices.Concat(sightingEvidence(d.sightings), activityEvidence(d.journal.Acts), anomalyEvidence(d.anomalies))
	evidence = append(evidence, corroboration(d.journal, evidence)...)
	slices.SortFunc(evidence, func(a, b Evidence) int {
		return cmp.Or(cmp.Compare(b.Points, a.Points), cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.Cause, b.Cause))
	})
	evidence = evidence[:min(len(evidence), maxEvidence)]
	score := combine(evidence)
	return &Result{
		Host: d.journal.Host, Day: d.journal.Day, Score: score, Level: scoring.LevelOf(score), Evidence: evidence,
		Addresses: slices.SortedFunc(maps.Keys(d.journal.Addresses), netip.Addr.Compare),
	}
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
