package intrusion

import (
	"slices"

	"malrisk/scoring/ml/nn"
	"malrisk/scoring/ml/parallel"
)

// A table has a row of numbers for each flow, and the rows' order in time.
type table struct {
	Layout
	flows   []*Flow
	values  nn.Matrix
	streams [][]int
}

// chunkSize is how many rows make a task worth handing to a core.
const chunkSize = 1024

func eachRow(rows int, use func(row int)) {
	parallel.For((rows+chunkSize-1)/chunkSize, func(chunk int) {
		for row := chunk * chunkSize; row < min(rows, (chunk+1)*chunkSize); row++ {
			use(row)
		}
	})
}

// newTable takes sets that have the layout's columns.
func newTable(layout Layout, sets ...*Set) *table {
	t, rows := &table{Layout: layout}, 0
	for _, set := range sets {
		rows += len(set.Flows)
	}
	t.values = nn.NewMatrix(rows, len(layout.Columns))
	for _, set := range sets {
		t.append(set)
	}
	return t
}

func (t *table) append(set *Set) {
	first, readers := len(t.flows), parallel.Map(t.Columns, set.reader)
	for place := range set.Flows {
		t.flows = append(t.flows, &set.Flows[place])
	}
	eachRow(len(set.Flows), func(place int) {
		row := t.values.Row(first + place)
		for c, read := range readers {
			row[c] = read(place)
		}
	})
	for _, stream := range set.streams(t.ByHost) {
		for i := range stream {
			stream[i] += first
		}
		t.streams = append(t.streams, stream)
	}
}

// where returns a copy with the rows that keep accepts. It is also told a row's place among all,
// stream after stream.
func (t *table) where(keep func(f *Flow, place int) bool) *table {
	kept, place := &table{Layout: t.Layout}, 0
	var values []float32
	for _, stream := range t.streams {
		var rows []int
		for _, row := range stream {
			if keep(t.flows[row], place) {
				rows, kept.flows = append(rows, len(kept.flows)), append(kept.flows, t.flows[row])
				values = append(values, t.values.Row(row)...)
			}
			place++
		}
		if rows != nil {
			kept.streams = append(kept.streams, rows)
		}
	}
	kept.values = nn.Matrix{Rows: len(kept.flows), Cols: t.values.Cols, Stride: t.values.Cols, Data: values}
	return kept
}

// sequences cuts the streams into pieces of at most a length.
func (t *table) sequences(length int) (sequences [][]int) {
	for _, stream := range t.streams {
		sequences = slices.AppendSeq(sequences, slices.Chunk(stream, length))
	}
	return sequences
}

func (t *table) labels() []int {
	labels := make([]int, len(t.flows))
	for row, flow := range t.flows {
		labels[row] = int(flow.Label)
	}
	return labels
}

// Counts says how many flows have each label.
type Counts struct {
	Benign    int `json:"benign"`
	Malicious int `json:"malicious"`
}

func (t *table) counts() (c Counts) {
	for _, flow := range t.flows {
		c.add(flow.Label)
	}
	return c
}

func (c *Counts) add(label Label) {
	if label == Malicious {
		c.Malicious++
	} else {
		c.Benign++
	}
}

func (c Counts) fewer() int { return min(c.Benign, c.Malicious) }

// runLength is how many neighbours are kept or held back together, so that sequences stay whole.
const runLength = 4 * sequenceLength

// thinned keeps about limit rows at most, in evenly spread runs. The rarer label loses no rows
// unless it has more than half of the limit.
func (t *table) thinned(limit int) *table {
	if len(t.flows) <= limit {
		return t
	}
	counts := t.counts()
	all, seen := [2]int{counts.Benign, counts.Malicious}, [2]int{}
	return t.where(func(f *Flow, _ int) bool {
		room, run := max(limit/2, limit-all[1-f.Label]), seen[f.Label]/runLength
		seen[f.Label]++
		return run*room%all[f.Label] < room
	})
}
