// Package cover summarises many sets by a few of them, and tells how like them a new set is.
package cover

import (
	"encoding/json"
	"errors"
	"math/bits"
	"math/rand/v2"
	"slices"

	"malrisk/scoring/ml/packed"
	"malrisk/scoring/ml/tfidf"
)

const (
	maxElements, maxPrototypes = 2048, 2000
	// covered is the similarity at which a set needs no prototype of its own.
	covered = 0.8
)

// Cover holds prototypes as bit sets over the commonest elements. It is safe for concurrent use.
type Cover struct {
	Elements   *tfidf.Vocabulary    `json:"elements"`
	Prototypes packed.Words[uint64] `json:"prototypes"`
}

// New covers the documents' sets of terms. Past its limit it keeps a random choice of them.
func New(documents []tfidf.Document, seed uint64) *Cover {
	c := &Cover{Elements: tfidf.Fit(documents, 1, maxElements)}
	for _, i := range rand.New(rand.NewPCG(seed, 0)).Perm(len(documents)) {
		if len(c.Prototypes) == maxPrototypes*c.words() {
			break
		}
		if set, _ := c.bitSet(documents[i]); !c.holds(set, 0, covered) {
			c.Prototypes = append(c.Prototypes, set...)
		}
	}
	return c
}

// Resembles reports whether a document's Jaccard similarity to some prototype is at least least.
func (c *Cover) Resembles(document tfidf.Document, least float64) bool {
	set, unknown := c.bitSet(document)
	return c.holds(set, unknown, least)
}

func (c *Cover) words() int { return c.Elements.Len()/64 + 1 }

func (c *Cover) bitSet(document tfidf.Document) (set []uint64, unknown int) {
	set = make([]uint64, c.words())
	for term := range document {
		if column, known := c.Elements.Column(term); known {
			set[column/64] |= 1 << (column % 64)
		} else {
			unknown++
		}
	}
	return set, unknown
}

func (c *Cover) holds(set []uint64, unknown int, least float64) bool {
	for prototype := range slices.Chunk(c.Prototypes, len(set)) {
		both, either := 0, unknown
		for i, word := range prototype {
			both += bits.OnesCount64(word & set[i])
			either += bits.OnesCount64(word | set[i])
		}
		if float64(both) >= least*float64(either) {
			return true
		}
	}
	return false
}

// UnmarshalJSON refuses a cover that is not whole.
func (c *Cover) UnmarshalJSON(text []byte) error {
	type plain Cover
	if err := json.Unmarshal(text, (*plain)(c)); err != nil {
		return err
	}
	if c.Elements == nil || len(c.Prototypes)%c.words() != 0 {
		return errors.New("the stored prototypes are damaged")
	}
	return nil
}
