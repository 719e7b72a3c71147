package host

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"net/netip"
	"slices"
	"strings"
	"time"

	"malrisk/scoring"
	"malrisk/scoring/traffic"
)

// Kind is a kind of evidence.
type Kind string

// The kinds. Traffic and Intrusion cannot lift a host above medium, and Load and Outage count only
// beside other evidence.
const (
	Sighted   Kind = "sighting"
	Contact   Kind = "contact"
	Activity  Kind = "activity"
	Traffic   Kind = "traffic"
	Intrusion Kind = "intrusion"
	Load      Kind = "load"
	Outage    Kind = "outage"
)

// Evidence is one reason for a host's score.
type Evidence struct {
	Kind Kind      `json:"kind"`
	Time time.Time `json:"time"`
	Says string    `json:"says"`
	// Points is the score that it would give alone, and Contribution its part of the host's score.
	Points       float64 `json:"points"`
	Contribution float64 `json:"contribution"`
	// Cause is the same on every day that the evidence is about the same sample or activity.
	Cause string `json:"cause"`

	Analysis   string   `json:"analysis,omitempty"`
	Sample     string   `json:"sample,omitempty"`
	Indicator  string   `json:"indicator,omitempty"`
	Activity   string   `json:"activity,omitempty"`
	Rules      []string `json:"rules,omitempty"`
	Examples   []string `json:"examples,omitempty"`
	Techniques []string `json:"techniques,omitempty"`
	Windows    int      `json:"windows,omitempty"`

	// Analysed is when the sandbox ran the sample.
	Analysed time.Time `json:"analysed,omitzero"`
	times    []time.Time
}

// Anomaly is a window in which a network detector objected to an address's traffic.
type Anomaly struct {
	// Kind is Traffic or Intrusion.
	Kind    Kind
	Address netip.Addr
	Start   time.Time
	Says    string
}

// AnomalyOf returns an anomalous window as evidence against its host.
func AnomalyOf(r *traffic.Result) Anomaly { return Anomaly{Traffic, r.Host, r.Start, r.Reason()} }

// shares are the parts of a sample's score that pass to a host.
var shares = map[Relation]map[Way]float64{
	Itself:    {Ran: 1, Stored: 0.7},
	Dropped:   {Ran: 0.8, Stored: 0.5},
	Contacted: {Connected: 0.6, LookedUp: 0.5},
}

var verbs = map[Way]string{Ran: "ran", Stored: "has", Connected: "connected to", LookedUp: "looked up"}

// points takes a file's share only of what the sample scores within or above its band, so that a
// host with a high sample is high.
func (s Sighting) points() float64 {
	floor := 0.0
	if s.Relation != Contacted && s.Watch.Level.AtLeast(scoring.High) {
		floor = scoring.MediumTop
	} else if s.Relation != Contacted {
		floor = scoring.LowTop
	}
	return floor + (s.Watch.Score-floor)*shares[s.Relation][s.Trace.Way]
}

func (s Sighting) evidence() Evidence {
	w, trace := s.Watch, s.Trace
	sample := fmt.Sprintf("%s (%s, %.0f)", cmp.Or(w.Name, w.Subject), strings.TrimSpace(string(w.Level)+" "+cmp.Or(w.Family, w.Category)), w.Score)
	e := Evidence{
		Kind: Sighted, Time: trace.Time, Points: s.points(), Cause: w.Subject,
		Analysis: w.ID, Sample: w.Subject, Indicator: s.Key, Analysed: w.Started, times: []time.Time{trace.Time},
	}
	file := cmp.Or(trace.Path, s.Key)
	switch s.Relation {
	case Itself:
		e.Says = fmt.Sprintf("%s %s, which is the sample %s", verbs[trace.Way], file, sample)
	case Dropped:
		e.Says = fmt.Sprintf("%s %s, which the sample %s drops", verbs[trace.Way], file, sample)
	case Contacted:
		e.Kind, e.Says = Contact, fmt.Sprintf("%s %s, as the sample %s does", verbs[trace.Way], s.Key, sample)
	}
	return e
}

// sightingEvidence gives the strongest sighting and contact of each sample that is not harmless.
func sightingEvidence(sightings []Sighting) []Evidence {
	best := map[string]Evidence{}
	for _, s := range sightings {
		e := s.evidence()
		if key := string(e.Kind) + e.Cause; s.Watch.Level.AtLeast(scoring.Medium) && e.Points > best[key].Points {
			best[key] = e
		}
	}
	return slices.Collect(maps.Values(best))
}

// An activity gives activityPoints times its strength squared. In a sandbox all that happens is the
// sample's doing; on a host the weaker signs are mostly installers' and administrators'.
const activityPoints = 75

func activityEvidence(acts map[string]Act) (evidence []Evidence) {
	var hits []scoring.Hit
	for _, rule := range slices.Sorted(maps.Keys(acts)) {
		hits = append(hits, acts[rule].Hit)
	}
	for activity, hits := range scoring.ByActivity(hits) {
		slices.SortStableFunc(hits, func(a, b scoring.Hit) int { return cmp.Compare(b.Strength, a.Strength) })
		strength := scoring.Strength(hits)
		e := Evidence{
			Kind: Activity, Time: acts[hits[0].Rule].Time, Points: activityPoints * strength * strength,
			Cause: activity, Activity: activity,
		}
		var says []string
		for _, hit := range hits {
			act := acts[hit.Rule]
			says, e.Rules, e.times = append(says, hit.Says), append(e.Rules, hit.Rule), append(e.times, act.Time)
			e.Examples, e.Techniques = append(e.Examples, act.example()), append(e.Techniques, hit.Techniques...)
		}
		e.Says, e.Techniques = strings.Join(says, ", "), scoring.Distinct(e.Techniques)
		evidence = append(evidence, e)
	}
	return evidence
}

func (a Act) example() string {
	if a.By == "" {
		return a.Example
	}
	return a.Example + " (by " + a.By + ")"
}

// One anomalous window is low and two are medium; no number of them passes anomalyPoints.
const anomalyPoints, anomalyDoubt = 40, 0.6

func anomalyEvidence(anomalies []Anomaly) (evidence []Evidence) {
	slices.SortFunc(anomalies, func(a, b Anomaly) int { return cmp.Or(a.Start.Compare(b.Start), cmp.Compare(a.Says, b.Says)) })
	for kind, what := range map[Kind]string{Traffic: "unusual traffic", Intrusion: "flows like known attacks"} {
		e := Evidence{Kind: kind, Cause: string(kind)}
		for _, anomaly := range anomalies {
			if anomaly.Kind != kind {
				continue
			}
			if e.times = append(e.times, anomaly.Start); len(e.Examples) < maxExamples && !slices.Contains(e.Examples, anomaly.Says) {
				e.Examples = append(e.Examples, anomaly.Says)
			}
		}
		if e.Windows = len(slices.CompactFunc(slices.Clone(e.times), time.Time.Equal)); e.Windows > 0 {
			e.Time, e.Points = e.times[0], anomalyPoints*(1-math.Pow(anomalyDoubt, float64(e.Windows)))
			e.Says = fmt.Sprintf("had %s in %d of the day's windows: %s", what, e.Windows, e.Examples[0])
			evidence = append(evidence, e)
		}
	}
	return evidence
}

const (
	maxExamples = 3
	// A spike is a window at spikeLoad percent on a host whose median is at most calmLoad.
	spikeLoad, calmLoad = 90, 60
	corroborationPoints = 10
	// Evidence under leastCorroborated points, such as hints, is too common to be corroborated.
	leastCorroborated = 10
	nearby            = 2 * traffic.Length
)

// corroboration gives the load spike and the outage that came close in time to other evidence.
func corroboration(j *Journal, others []Evidence) (evidence []Evidence) {
	var spikes []int
	if loads := slices.Sorted(maps.Values(j.Loads)); len(loads) > 0 && loads[(len(loads)-1)/2] <= calmLoad {
		spikes = slices.DeleteFunc(slices.Sorted(maps.Keys(j.Loads)), func(window int) bool { return j.Loads[window] < spikeLoad })
	}
	add := func(kind Kind, windows []int, says string) {
		for _, window := range windows {
			at := j.Day.Add(time.Duration(window) * traffic.Length)
			if slices.ContainsFunc(others, func(e Evidence) bool { return e.Points >= leastCorroborated && e.near(at) }) {
				evidence = append(evidence, Evidence{Kind: kind, Time: at, Says: says, Points: corroborationPoints, Cause: string(kind)})
				return
			}
		}
	}
	add(Load, spikes, "had a spike of processor load at the same time")
	add(Outage, slices.Sorted(maps.Keys(j.Outages)), "failed an uptime check at the same time")
	return evidence
}

func (e *Evidence) near(window time.Time) bool {
	return slices.ContainsFunc(e.times, func(t time.Time) bool { return t.Truncate(traffic.Length).Sub(window).Abs() <= nearby })
}
