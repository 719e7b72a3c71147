package host

import (
	"cmp"
	"slices"

	"malrisk/scoring"
	"malrisk/scoring/activity"
)

// Witness gathers what guests' own Beats saw during analyses. It is not safe for concurrent use.
type Witness struct {
	guests   *Guests
	rules    *activity.Rules
	sieve    *activity.Matcher
	matchers map[string]*activity.Matcher
}

// NewWitness returns a witness that has seen nothing.
func NewWitness(guests *Guests, rules *activity.Rules) *Witness {
	return &Witness{guests, rules, rules.NewMatcher(), map[string]*activity.Matcher{}}
}

// Add takes an observation of any machine.
func (w *Witness) Add(o *scoring.Observation) {
	if o.Event.Kind == "" {
		return
	}
	run := w.guests.runOf(o)
	if run == nil || w.sieve.Matching(&o.Event) == nil {
		return
	}
	if w.matchers[run.ID] == nil {
		w.matchers[run.ID] = w.rules.NewMatcher()
	}
	w.matchers[run.ID].Event(&o.Event)
}

// Hits returns the rules that fired, by analysis id.
func (w *Witness) Hits() map[string][]scoring.Hit {
	hits := map[string][]scoring.Hit{}
	for id, matcher := range w.matchers {
		if found := matcher.Evidence().Hits; found != nil {
			hits[id] = found
		}
	}
	return hits
}

// WithHits returns a sample with its guest's hits added to its own. The report's example stands
// where both saw the same thing.
func WithHits(sample *scoring.Sample, guest []scoring.Hit) *scoring.Sample {
	if len(guest) == 0 {
		return sample
	}
	joined := *sample
	hits := slices.Concat(sample.Evidence.Hits, guest)
	slices.SortStableFunc(hits, func(a, b scoring.Hit) int { return cmp.Compare(a.Rule, b.Rule) })
	joined.Active, joined.Evidence.Hits = true, slices.CompactFunc(hits, func(a, b scoring.Hit) bool { return a.Rule == b.Rule })
	return &joined
}
