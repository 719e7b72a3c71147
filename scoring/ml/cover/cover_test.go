package cover

import (
	"testing"

	"malrisk/scoring/ml/tfidf"
)

func span(from, to uint64) tfidf.Document {
	return func(yield func(uint64, float32) bool) {
		for term := from; term < to && yield(term, 1); {
			term++
		}
	}
}

func TestSimilarityCountsUnknownElements(t *testing.T) {
	c := New([]tfidf.Document{span(0, 100), span(0, 100), span(200, 210)}, 1)
	if prototypes := len(c.Prototypes) / c.words(); prototypes != 2 {
		t.Errorf("%d prototypes", prototypes)
	}
	if half := span(25, 150); !c.Resembles(half, 0.5) || c.Resembles(half, 0.51) {
		t.Error("75 shared of 150 is not a half")
	}
}
