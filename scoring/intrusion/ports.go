package intrusion

import (
	"maps"
	"math"
	"slices"
)

// A vocabulary gives each common port a token. The rest share one with the others in their range.
type vocabulary struct {
	Column int      `json:"column"`
	Ports  []uint16 `json:"ports"`
}

// Token 0 is the network's own. The ranges are system ports, registered ones, and those from which
// Linux and Windows pick a client's.
var rangeEnds = [...]uint16{1023, 32767, 49151, math.MaxUint16}

const firstOwnToken = 1 + len(rangeEnds)

func newVocabulary(t *table, column int) vocabulary {
	// A rarer port's vector would only memorise its few flows.
	const leastUses, rarestShare = 10, 2000
	uses := map[uint16]int{}
	for row := range t.flows {
		uses[uint16(t.values.Row(row)[column])]++
	}
	maps.DeleteFunc(uses, func(_ uint16, n int) bool { return n < max(leastUses, len(t.flows)/rarestShare) })
	return vocabulary{column, slices.Sorted(maps.Keys(uses))}
}

func (v vocabulary) tokens(t *table) []int32 {
	tokens := make([]int32, len(t.flows))
	for row := range tokens {
		port := uint16(t.values.Row(row)[v.Column])
		if place, own := slices.BinarySearch(v.Ports, port); own {
			tokens[row] = int32(firstOwnToken + place)
		} else {
			place, _ = slices.BinarySearch(rangeEnds[:], port)
			tokens[row] = int32(1 + place)
		}
	}
	return tokens
}
