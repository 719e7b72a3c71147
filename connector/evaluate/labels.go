package evaluate

import (
	"cmp"
	"slices"
	"strings"

	"malrisk/connector/document"
	"malrisk/scoring/classify"
	"malrisk/scoring/label"
)

// Labels says how the labels were read, so that a misread one shows.
type Labels struct {
	Malicious Tally `json:"malicious"`
	Benign    Tally `json:"benign"`
	// Undecided samples are left out.
	Undecided Tally `json:"undecided"`
}

// Tally counts samples, in all and by their label in lower case.
type Tally struct {
	Samples int            `json:"samples"`
	ByLabel map[string]int `json:"by_label,omitempty"`
}

// Verdicts that are no names, and so mean nothing to label.Name.
var (
	saysBenign = []string{
		"0", "0.0", "false", "no", "n", "negative", "good", "ok", "safe", "normal", "legit", "fp", "false positive",
		"not malicious", "non malicious", "nonmalicious", "not malware", "non malware", "known good", "whitelisted", "allowlisted",
	}
	saysUndecided = []string{"", "?", "-1", "unknown", "unsure", "unlabeled", "unlabelled", "undetermined", "inconclusive", "pending", "tbd", "n/a", "#n/a", "na", "nan", "null"}
)

func (l *Labels) tallyOf(text string) *Tally {
	words := strings.Join(strings.FieldsFunc(text, func(r rune) bool { return r == ' ' || r == '-' || r == '_' }), " ")
	switch _, category := label.Name(text); {
	case category == label.Benign || slices.Contains(saysBenign, words):
		return &l.Benign
	case slices.Contains(saysUndecided, words) || slices.Contains(saysUndecided, text):
		return &l.Undecided
	}
	return &l.Malicious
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
