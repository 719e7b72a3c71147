package forest

import (
	"cmp"
	"math/rand/v2"
	"slices"
	"testing"
)

func TestEveryWayCollectsTheSameCells(t *testing.T) {
	const rows, columns = 1000, 6
	random := rand.New(rand.NewPCG(1, 1))
	values, labels := make([]float32, rows*columns), make([]int, rows)
	for i := range values {
		// The first columns are sparse, and the last dense.
		if random.IntN(10) <= i%columns {
			values[i], labels[i/columns] = float32(random.IntN(300)), random.IntN(3)
		}
	}
	table, tried := Dense(values, labels, 3), []int{4, 0, 2, 1, 5, 3}
	c := newCollector(table, 3)
	sorted := func(cells []cell) []cell {
		return slices.SortedFunc(slices.Values(cells), func(a, b cell) int { return cmp.Or(cmp.Compare(a.id, b.id), int(a.weight-b.weight)) })
	}
	for _, size := range []int{rows, 25, 200, 2} {
		var entries []entry
		for _, row := range random.Perm(rows)[:size] {
			c.byRow[row] = entry{int32(row), uint16(labels[row]), uint16(1 + row%5)}
			entries = append(entries, c.byRow[row])
		}
		c.visit(entries, tried[:3])
		for try, number := range tried {
			column := &table.columns[number]
			if got, want := sorted(c.of(try, column)), sorted(c.gather(column.bins)); !slices.Equal(got, want) {
				t.Errorf("%d entries, column %d: got %v, want %v", size, number, got, want)
			}
		}
	}
}
