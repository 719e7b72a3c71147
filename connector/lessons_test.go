package connector

import (
	"bytes"
	"flag"
	"slices"
	"strconv"
	"testing"

	"github.com/goccy/go-json"

	"malrisk/connector/config"
	"malrisk/connector/document"
	"malrisk/connector/files"
	"malrisk/connector/overlap"
	"malrisk/connector/store"
	"malrisk/scoring"
	"malrisk/scoring/classify"
)

func TestDroppingExamplesOnTheWayKeepsTheSameOnes(t *testing.T) {
	const limit = 20
	var atOnce, onTheWay []Lesson
	for i := range 200 {
		lesson := Lesson{id: scoring.ID(strconv.Itoa(i))}
		if i%3 > 0 {
			lesson.example = &classify.Example{}
		}
		if atOnce, onTheWay = append(atOnce, lesson), append(onTheWay, lesson); i%25 == 24 {
			keepExamples(onTheWay, limit)
		}
	}
	keepExamples(atOnce, limit)
	if !slices.EqualFunc(atOnce, onTheWay, func(a, b Lesson) bool { return a.id == b.id && a.example == b.example }) {
		t.Error("other examples were kept")
	}
	if kept := slices.DeleteFunc(atOnce, func(lesson Lesson) bool { return lesson.example == nil }); len(kept) != limit {
		t.Errorf("%d examples were kept", len(kept))
	}
}

var digestsFile = flag.String("digests", "", "stored digests, one a line, for BenchmarkRetrain")

// BenchmarkRetrain goes from the digests' text to a model, and from their text again to the results'.
// scripts/bench/retrain.py runs it.
func BenchmarkRetrain(b *testing.B) {
	if *digestsFile == "" {
		b.Skip("-digests is not given")
	}
	stored := slices.Collect(bytes.Lines(must(files.ReadUpTo(*digestsFile, 2<<30))))
	scorer := must(NewScorer(must(config.Load("", nil))))
	teacher := must(scorer.NewTeacher(config.Learning{Classifier: config.NoClassifier}))
	run := &scoringRun{Connector: &Connector{Scorer: scorer}}
	decoded := func(text []byte) (digest *document.Digest) {
		if err := json.Unmarshal(text, &digest); err != nil {
			panic(err)
		}
		return digest
	}
	for b.Loop() {
		lessons := must(overlap.Map(stored, func(text []byte) (Lesson, error) { return teacher.lessonOf(decoded(text)) }))
		model, _, err := teacher.Learn(b.Context(), lessons, nil)
		if err != nil {
			b.Fatal(err)
		}
		must(overlap.Map(stored, func(text []byte) ([]byte, error) {
			return json.Marshal(must(run.assess(scored{digest: store.Stored[document.Digest]{Doc: decoded(text)}, model: model})).result)
		}))
	}
}
