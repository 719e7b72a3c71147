package classify

import (
	"fmt"
	"slices"

	"malrisk/scoring/ml/parallel"
)

const (
	// MinExamples is the least labelled history on which a model is put to use.
	MinExamples = 50
	// minComparable is the least number of cases on which two models are compared directly.
	minComparable = 20
)

// Decision says whether a candidate replaces the model in use, and why.
type Decision struct {
	Promote bool   `json:"promote"`
	Reason  string `json:"reason"`
}

// Promote judges a candidate against the model in use, which is nil when there is none.
func Promote(candidate *Candidate, current *Model) Decision {
	report := candidate.Validation
	switch {
	case candidate.Examples < MinExamples:
		return Decision{false, fmt.Sprintf("%v: %d labelled samples, and %d are needed", ErrTooLittleData, candidate.Examples, MinExamples)}
	case report.Accuracy <= report.Baseline:
		return Decision{false, fmt.Sprintf("its accuracy of %.3f is no better than always guessing the commonest class (%.3f)", report.Accuracy, report.Baseline)}
	case current == nil:
		return Decision{true, fmt.Sprintf("it is the first classifier, with accuracy %.3f", report.Accuracy)}
	}
	ours, theirs, basis := compare(candidate, current)
	if ours < theirs {
		return Decision{false, fmt.Sprintf("it validates worse than the classifier in use: accuracy %.3f against %.3f %s", ours, theirs, basis)}
	}
	return Decision{true, fmt.Sprintf("it validates no worse than the classifier in use: accuracy %.3f against %.3f %s", ours, theirs, basis)}
}

// compare tests both models on the same cases where it can. Training periods overlap, so cases that
// the model in use has learnt are left out: it would always win on those.
func compare(candidate *Candidate, current *Model) (ours, theirs float64, basis string) {
	fresh := slices.DeleteFunc(slices.Clone(candidate.cases), func(c validated) bool { return current.hasSeen(c.example) })
	if len(fresh) < minComparable {
		return candidate.Validation.Accuracy, current.Validation.Accuracy, "in each one's own validation"
	}
	retested := parallel.Map(fresh, func(c validated) validated {
		return validated{c.example, current.Predict(c.example).Label == c.example.Label}
	})
	return shareRight(fresh), shareRight(retested), fmt.Sprintf("on %d samples that neither had seen", len(fresh))
}

func shareRight(cases []validated) float64 {
	right := 0
	for _, c := range cases {
		if c.right {
			right++
		}
	}
	return float64(right) / float64(len(cases))
}

func fingerprints(examples []*Example) []uint32 {
	seen := make([]uint32, len(examples))
	for i, e := range examples {
		seen[i] = uint32(e.behavior)
	}
	slices.Sort(seen)
	return slices.Compact(seen)
}

func (m *Model) hasSeen(e *Example) bool {
	_, seen := slices.BinarySearch(m.seen, uint32(e.behavior))
	return seen
}
