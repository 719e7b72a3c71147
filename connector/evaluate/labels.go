package evaluate

import (
	"cmp"
	"strings"

	"malrisk/connector/document"
	"malrisk/scoring"
	"malrisk/scoring/classify"
	"malrisk/scoring/label"
)

// Labels says how the labels were read, so that a misread one shows.
type Labels struct {
	Malicious Tally `json:"malicious"`
	Benign    Tally `json:"benign"`
	// Undecided samples are left out.
	Undecided Tally `json:"undecided"`
	// Scored is the number of samples behind ScoredAUC.
	Scored int `json:"scored"`
}

// Tally counts samples, in all and by their label in lower case.
type Tally struct {
	Samples int            `json:"samples"`
	ByLabel map[string]int `json:"by_label,omitempty"`
}

func (l *Labels) tallyOf(text string) *Tally {
	switch {
	case label.Harmless(text):
		return &l.Benign
	case label.Undecided(text):
		return &l.Undecided
	}
	return &l.Malicious
}

// Class is what a classifier should call a sample, or "" to leave it out: its verdict's category, or
// else a trace's label as written. The sandbox and the antivirus vote serve only when there are no
// verdicts at all, since their categories would mix with a file's "malicious".
func Class(sample *scoring.Sample, verdicts classify.Verdicts) string {
	switch verdict := verdicts.Of(sample); {
	case label.Harmless(verdict):
		return label.Benign
	case !label.Undecided(verdict), len(verdicts) == 0 && sample.Label == "":
		return verdicts.Label(sample)
	case verdict != "" || label.Undecided(sample.Label):
		return ""
	}
	return strings.TrimSpace(sample.Label)
}

// TrainingLabel is what "classify" learns a sample as, or "" to leave it out. A labelled trace keeps
// the spelling of its label, or of the verdict that replaces it, so that guesses can be compared with it.
func TrainingLabel(sample *scoring.Sample, verdicts classify.Verdicts) string {
	if label.Undecided(verdicts.Of(sample)) {
		verdicts = nil
	}
	if own := strings.TrimSpace(sample.Label); own != "" {
		return cmp.Or(verdicts.Of(sample), own)
	}
	return verdicts.Label(sample)
}

// VerdictOn returns the label that verdicts give a result's file or trace.
func VerdictOn(result *document.Sample, verdicts classify.Verdicts) string {
	hash := result.File.Hash
	return cmp.Or(verdicts[hash.SHA256], verdicts[hash.SHA1], verdicts[hash.MD5], verdicts[strings.ToLower(result.Malrisk.ID)])
}

// labelledSample is a file with all its analyses, so that running one twice gives it no second vote.
type labelledSample struct {
	analyses  []Case
	malicious bool
}

func labelledSamples(cases []Case) (samples []labelledSample, labels *Labels) {
	var order []string
	groups := map[string][]Case{}
	for _, c := range cases {
		if key := c.sampleKey(); strings.TrimSpace(c.Label) != "" {
			if groups[key] = append(groups[key], c); len(groups[key]) == 1 {
				order = append(order, key)
			}
		}
	}
	if len(order) == 0 {
		return nil, nil
	}
	labels = &Labels{}
	for _, key := range order {
		text := strings.ToLower(strings.TrimSpace(groups[key][0].Label))
		tally := labels.tallyOf(text)
		if tally.add(text); tally != &labels.Undecided {
			samples = append(samples, labelledSample{groups[key], tally == &labels.Malicious})
		}
	}
	return samples, labels
}

// sampleKey keeps apart traces that share an id, which is the user's choice, but not a file or a label.
func (c Case) sampleKey() string {
	if c.Target != (document.Target{}) {
		return c.subject()
	}
	return strings.Join([]string{c.subject(), c.Malrisk.Source.Path, c.Label}, "\x00")
}

func (t *Tally) add(text string) {
	if t.ByLabel == nil {
		t.ByLabel = map[string]int{}
	}
	t.Samples++
	t.ByLabel[text]++
}
