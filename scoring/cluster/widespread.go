package cluster

import (
	"slices"
	"sync"

	"malrisk/scoring/ml/editdist"
)

const (
	// An indicator is examined when this share of the samples that have any contacted it, and at
	// least minHolders.
	minShare, minHolders = 0.02, 8
	// maxPairs is how many pairs of its samples are compared.
	maxPairs = 32
	// unrelatedDistance is the behaviour distance beyond which two samples have little in common.
	unrelatedDistance = 0.5
)

// widespread returns the sorted indicators that many unrelated samples contacted. Numbers alone
// cannot tell those from the server of a large campaign.
func widespread(items []Item, costs Costs) (found []string) {
	holders, online := map[string][]int32{}, 0
	for _, i := range canonical(items) {
		online += min(1, len(items[i].Indicators))
		for _, text := range items[i].Indicators {
			if list := holders[text]; len(list) == 0 || items[list[len(list)-1]].Subject != items[i].Subject {
				holders[text] = append(list, int32(i))
			}
		}
	}
	measure := sync.OnceValues(func() (*alphabet, *editdist.Ruler) {
		a := newAlphabet(countSymbols(items), costs)
		return a, editdist.NewRuler(a.costs)
	})
	for text, list := range holders {
		if len(list) < minHolders || float64(len(list)) < minShare*float64(online) {
			continue
		}
		pairs, balance := min(maxPairs, len(list)), 0
		for pair := range pairs {
			first := pair * len(list) / pairs
			second := (first + 1 + int(mix(uint64(pair+1))%uint64(len(list)-1))) % len(list)
			balance += kinship(&items[list[first]], &items[list[second]], measure)
		}
		if balance < 0 {
			found = append(found, text)
		}
	}
	slices.Sort(found)
	return found
}

// kinship is 1 for related samples, -1 for unrelated ones and 0 when nothing tells.
func kinship(a, b *Item, measure func() (*alphabet, *editdist.Ruler)) int {
	related := a.Family == b.Family
	if a.Family == "" || b.Family == "" {
		if len(a.Symbols) == 0 || len(b.Symbols) == 0 {
			return 0
		}
		letters, ruler := measure()
		ruler.From(letters.sequence(a.Symbols))
		related = ruler.Relative(letters.sequence(b.Symbols), 1) <= unrelatedDistance
	}
	if related {
		return 1
	}
	return -1
}
