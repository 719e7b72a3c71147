package intrusion

import (
	"math"

	"malrisk/scoring/ml/metrics"
)

// Outcome is how a model did on labelled flows that it had not learnt from.
type Outcome struct {
	Counts
	Missed      int `json:"missed"`
	FalseAlarms int `json:"false_alarms"`
}

// Add counts a verdict on a flow, unless that has no label.
func (o *Outcome) Add(truth Label, verdict Verdict) {
	switch o.add(truth); {
	case truth == Malicious && !verdict.Malicious:
		o.Missed++
	case truth == Benign && verdict.Malicious:
		o.FalseAlarms++
	}
}

func (o Outcome) confusion() metrics.Confusion {
	return metrics.Confusion{{o.Benign - o.FalseAlarms, o.FalseAlarms}, {o.Missed, o.Malicious - o.Missed}}
}

// Accuracy is the share of verdicts that were right.
func (o Outcome) Accuracy() float64 { return o.confusion().Accuracy() }

// Quality is how well the malicious flows were found.
func (o Outcome) Quality() metrics.Quality { return o.confusion().Class(int(Malicious)) }

func (o Outcome) errors() int { return o.Missed + o.FalseAlarms }

// clearlyBeats asks for a lead of three standard errors, and not two, since errors come in bursts.
func (o Outcome) clearlyBeats(other Outcome) bool {
	return float64(other.errors()-o.errors()) > 3*math.Sqrt(float64(other.errors()+o.errors()))
}

func (t *table) outcome(probabilities []float32) (o Outcome) {
	for row, probability := range probabilities {
		o.Add(t.flows[row].Label, newVerdict(probability))
	}
	return o
}

// One run in heldBackRuns is for validation.
const heldBackRuns = 5

func heldBack(place int) bool { return place/runLength%heldBackRuns == heldBackRuns-1 }

// validate settles an Auto recipe. The blend and the fallback stay unless they do clearly worse: a
// validation has few errors, and shows little of another network.
func (r *recipe) validate(t *table) map[Detector]Outcome {
	if r.Detector != Auto {
		return nil
	}
	r.Detector = Blend
	learn := t.where(func(_ *Flow, place int) bool { return !heldBack(place) })
	test := t.where(func(_ *Flow, place int) bool { return heldBack(place) })
	if learn.counts().fewer() == 0 || test.counts().fewer() == 0 {
		return nil
	}
	m := r.fit(learn)
	a := m.answers(test)
	outcomeOf := func(probabilities []float32) Outcome { return test.outcome(m.Fallback.apply(test, probabilities)) }
	if test.outcome(a.mean()).clearlyBeats(outcomeOf(a.mean())) {
		r.fallback, m.Fallback = false, nil
	}
	outcomes := map[Detector]Outcome{Forest: outcomeOf(a.forest), LSTM: outcomeOf(a.lstm), Blend: outcomeOf(a.mean())}
	for _, alone := range []Detector{Forest, LSTM} {
		if outcomes[alone].clearlyBeats(outcomes[Blend]) && outcomes[alone].errors() < outcomes[r.Detector].errors() {
			r.Detector = alone
		}
	}
	return outcomes
}
