package intrusion

import (
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"malrisk/scoring"
	"malrisk/scoring/ml/forest"
)

// Detector is a way to judge flows.
type Detector string

// The detectors. Blend is the mean of the other two, and Auto whichever validates best.
const (
	Auto   Detector = "auto"
	Forest Detector = "forest"
	LSTM   Detector = "lstm"
	Blend  Detector = "blend"
)

// UnmarshalText accepts a detector's name in any letter case.
func (d *Detector) UnmarshalText(text []byte) error {
	if *d = Detector(strings.ToLower(string(text))); !slices.Contains([]Detector{Auto, Forest, LSTM, Blend}, *d) {
		return fmt.Errorf("%q is not a flow detector: use auto, forest, lstm or blend", text)
	}
	return nil
}

// MarshalText implements encoding.TextMarshaler.
func (d Detector) MarshalText() ([]byte, error) { return []byte(d), nil }

// format is the version of a saved model's shape.
const format = 1

// Model is a trained detector. It is safe for concurrent use, and is saved as JSON.
type Model struct {
	Format int `json:"flow_model_format"`
	// ID is a hash of the rest.
	ID       string   `json:"id"`
	Detector Detector `json:"detector"`
	Trained  Counts   `json:"trained"`
	// Validation has what Auto chose by.
	Validation map[Detector]Outcome `json:"validation,omitempty"`
	// Trial is nil unless it was asked for.
	Trial *Trial `json:"trial,omitempty"`
	Layout

	Forest   *forest.Forest `json:"forest,omitempty"`
	Sequence *sequenceModel `json:"lstm,omitempty"`
	Fallback *fallback      `json:"fallback,omitempty"`
}

func (m Model) hash() string {
	m.ID = ""
	content, _ := json.Marshal(m) // training gives no number that JSON can't hold
	return scoring.ID(string(content))
}

// Load reads a saved model, and refuses one that Predict could not run.
func Load(content []byte) (*Model, error) {
	var m Model
	switch err := json.Unmarshal(content, &m); {
	case m.Format > format:
		return nil, fmt.Errorf("a newer malrisk saved this flow model, in format %d: upgrade", m.Format)
	case m.Format != format:
		return nil, errors.New(`not a whole flow model: save one with "malrisk flows --train PATH --save FILE"`)
	case err != nil:
		return nil, fmt.Errorf("the flow model is damaged: %w", err)
	case !m.isWhole() || m.ID != m.hash():
		return nil, errors.New("the flow model is damaged or was edited")
	}
	return &m, nil
}

func (m *Model) isWhole() bool {
	if m.Forest != nil {
		if columns, classes := m.Forest.Shape(); columns != len(m.Columns) || classes != 2 {
			return false
		}
	}
	if m.Sequence != nil {
		return m.Sequence.fits(len(m.Columns))
	}
	return m.Forest != nil
}

// Reads fails unless flows like the set's have all that the model needs.
func (m *Model) Reads(set *Set) error {
	missing := slices.DeleteFunc(slices.Clone(m.Columns), func(name string) bool { return set.reader(name) != nil })
	if len(missing) == 0 {
		return nil
	}
	return fmt.Errorf("these flows lack %d of the model's %d columns, such as %s: train on flows of their kind, or give both to one \"malrisk flows --train\"",
		len(missing), len(m.Columns), missing[0])
}

// Verdict is what a model makes of a flow.
type Verdict struct {
	Malicious   bool    `json:"malicious"`
	Probability float64 `json:"probability"`
}

func newVerdict(probability float32) Verdict {
	const precision = 1e4
	rounded := math.Round(float64(probability)*precision) / precision
	return Verdict{rounded > 0.5, rounded}
}

// Predict returns a verdict for each of the set's flows, in order. It does not read their labels.
func (m *Model) Predict(set *Set) ([]Verdict, error) {
	if err := m.Reads(set); err != nil {
		return nil, err
	}
	verdicts := make([]Verdict, len(set.Flows))
	for row, probability := range m.predict(newTable(m.Layout, set).filled()) {
		verdicts[row] = newVerdict(probability)
	}
	return verdicts, nil
}

func (m *Model) predict(t *table) []float32 {
	return m.Fallback.apply(t, m.answers(t).mean())
}

// answers are the probabilities by the forest and by the LSTM, if the model has them.
type answers struct{ forest, lstm []float32 }

func (m *Model) answers(t *table) (a answers) {
	if m.Forest != nil {
		a.forest = make([]float32, len(t.flows))
		eachRow(len(t.flows), func(row int) { a.forest[row] = float32(m.Forest.Predict(t.values.Row(row))[Malicious]) })
	}
	if m.Sequence != nil {
		a.lstm = m.Sequence.predict(t)
	}
	return a
}

func (a answers) mean() []float32 {
	if a.forest == nil || a.lstm == nil {
		return slices.Concat(a.forest, a.lstm)
	}
	mean := make([]float32, len(a.forest))
	for row := range mean {
		mean[row] = (a.forest[row] + a.lstm[row]) / 2
	}
	return mean
}
