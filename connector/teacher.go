package connector

import (
	"cmp"
	"context"
	"slices"

	"malrisk/connector/config"
	"malrisk/connector/document"
	"malrisk/connector/elastic"
	"malrisk/connector/overlap"
	"malrisk/scoring"
	"malrisk/scoring/classify"
	"malrisk/scoring/label"
	"malrisk/scoring/risk"
)

// Teacher makes models from samples. It is safe for concurrent use.
type Teacher struct {
	scorer     *Scorer
	verdicts   config.Verdicts
	classifier string
}

// NewTeacher reads the analysts' verdicts as they are now.
func (s *Scorer) NewTeacher(learning config.Learning) (teacher *Teacher, err error) {
	teacher = &Teacher{scorer: s, classifier: learning.Classifier}
	if learning.Verdicts != "" {
		teacher.verdicts, err = config.LoadVerdicts(learning.Verdicts)
	}
	return teacher, err
}

// Lesson is what one sample adds to training; the zero Lesson adds nothing.
type Lesson struct {
	id          string
	observation risk.Observation
	// example is nil for a sample that nobody has labelled.
	example *classify.Example
}

// Lesson reduces a sample that has its behaviour. An allowlisted file teaches nothing.
func (t *Teacher) Lesson(sample *scoring.Sample) Lesson {
	if t.scorer.allowlist.Holds(sample.Target.File) {
		return Lesson{}
	}
	judged, class := t.judge(sample)
	lesson := Lesson{id: sample.ID, observation: t.scorer.Profile.Observe(judged)}
	if class != "" {
		lesson.example = new(classify.NewExample(sample, class))
	}
	return lesson
}

// judge returns the sample with the analysts' verdict as its label, and its class for the classifier.
func (t *Teacher) judge(sample *scoring.Sample) (judged *scoring.Sample, class string) {
	judged = new(*sample)
	verdict := cmp.Or(t.verdicts.Of(sample), sample.Label)
	switch judged.Label = verdict; {
	case label.Undecided(verdict):
		judged.Label = ""
	case label.Harmless(verdict):
		judged.Label = label.Benign
	case label.JustMalicious(verdict):
		// The sandbox or the antivirus vote may know which kind.
		judged.Label, class = "", "malware"
	}
	if t.classifier == config.NoClassifier || !sample.Active {
		return judged, ""
	}
	return judged, cmp.Or(classify.Verdicts(nil).Label(judged), class)
}

// lessonOf unpacks only the digests that the classifier will learn from.
func (t *Teacher) lessonOf(digest *document.Digest) (lesson Lesson, err error) {
	sample := digest.Sample()
	if _, class := t.judge(sample); class != "" {
		if sample, err = digest.Unpack(); err != nil {
			return lesson, err
		}
	}
	return t.Lesson(sample), nil
}

// The most examples that a classifier learns from. A first run over years of history learns
// hundreds of periods, and none but the last few will score anything new.
const (
	maxExamples    = 50_000
	maxOldExamples = 2_000
)

// Learn returns a model, and a note on its classifier. The classifier of before, which may be nil,
// stays if the new one validates worse or has too little data.
func (t *Teacher) Learn(ctx context.Context, lessons []Lesson, before *risk.Model) (*risk.Model, string, error) {
	return t.learn(ctx, lessons, before, maxExamples)
}

// learnFor is Learn for a period that may lie far before the present one.
func (t *Teacher) learnFor(ctx context.Context, period, present scoring.Period, lessons []Lesson, before *risk.Model) (*risk.Model, string, error) {
	if period.Start.Before(present.Add(-1).Start) {
		return t.learn(ctx, lessons, before, maxOldExamples)
	}
	return t.Learn(ctx, lessons, before)
}

func (t *Teacher) learn(ctx context.Context, lessons []Lesson, before *risk.Model, limit int) (*risk.Model, string, error) {
	var observations []risk.Observation
	var examples []classify.Example
	// Ids are hashes, so the first in their order are a fair sample, and the same one every time.
	for _, lesson := range slices.SortedFunc(slices.Values(lessons), func(a, b Lesson) int { return cmp.Compare(a.id, b.id) }) {
		if lesson.id != "" {
			observations = append(observations, lesson.observation)
		}
		if lesson.example != nil && len(examples) < limit {
			examples = append(examples, *lesson.example)
		}
	}
	model, err := t.scorer.Profile.Learn(observations)
	if err != nil || t.classifier == config.NoClassifier {
		return model, "", err
	}
	classifier, note, err := t.chooseClassifier(ctx, examples, cmp.Or(before, model).Classifier)
	if err != nil || classifier == nil {
		return model, note, err
	}
	model, err = model.WithClassifier(classifier)
	return model, note, err
}

func (t *Teacher) chooseClassifier(ctx context.Context, examples []classify.Example, inUse *classify.Model) (*classify.Model, string, error) {
	const kept = "No new classifier: "
	if len(examples) < classify.MinExamples {
		return inUse, kept + "too few labelled samples.", nil
	}
	candidate, err := classify.Train(ctx, examples, classify.Config{Classifier: t.classifier})
	switch {
	case ctx.Err() != nil:
		return nil, "", context.Cause(ctx)
	case err != nil:
		return inUse, kept + err.Error() + ".", nil //nolint:nilerr // Faulty labels must not stop the scoring that waits for this model.
	}
	decision := classify.Promote(candidate, inUse)
	if !decision.Promote {
		return inUse, kept + decision.Reason + ".", nil
	}
	return candidate.Model, "New classifier: " + decision.Reason + ".", nil
}

func (c *Connector) lessons(ctx context.Context, teacher *Teacher, query elastic.Object) (lessons []Lesson, err error) {
	err = c.ScanDigests(ctx, query, func(digests []*document.Digest) error {
		page, err := overlap.Map(digests, teacher.lessonOf)
		lessons = append(lessons, page...)
		return err
	})
	return lessons, err
}
