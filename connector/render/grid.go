package render

import (
	"encoding/json"
	"math"
	"strings"

	"malrisk/scoring"
)

// fixedTable is a table that needs no script.
type fixedTable struct {
	Columns []heading
	Rows    [][]string
}

// heading's Kind says how a column is aligned, wrapped and sorted.
type heading struct {
	Name string `json:"name"`
	Kind string `json:"kind"`
}

func (r Results[T]) fixedTable() *fixedTable {
	columns := r.tableColumns()
	table := &fixedTable{Rows: make([][]string, len(r.Rows))}
	for _, column := range columns {
		for i, row := range r.Rows {
			text, _ := cell(column.Value(row), column.Digits)
			table.Rows[i] = append(table.Rows[i], text)
		}
		table.Columns = append(table.Columns, heading{readable(column.Name), r.kindOf(column, table)})
	}
	return table
}

// kindOf judges the column whose cells were last added to the table.
func (r Results[T]) kindOf(column Column[T], table *fixedTable) string {
	const longestWord = 20
	kind := "word"
	for i, row := range r.Rows {
		value := column.Value(row)
		if _, isLevel := value.(scoring.Level); isLevel {
			return "level"
		}
		if _, numeric := cell(value, 0); numeric {
			return "number"
		}
		if column.Wraps {
			return "prose"
		}
		if len(table.Rows[i][len(table.Columns)]) > longestWord {
			kind = "text"
		}
	}
	return kind
}

// readable turns a column's name into a heading.
var readable = strings.NewReplacer("_", " ", "mri", "MRI", "f1", "F1").Replace

// detail is what a row of a grid opens to: names with their values, and the parts of its score.
type detail struct {
	facts [][2]string
	parts []part
}

// part is a term of a score. The points beyond those observed are inferred.
type part struct {
	name             string
	points, observed float64
	// Each line is a statement and then its examples.
	lines [][]string
}

func (r Results[T]) csvOnlyFacts(row T) (d detail) {
	for _, column := range r.Columns {
		if column.CSVOnly {
			text, _ := cell(column.Value(row), allDigits)
			d.facts = append(d.facts, [2]string{readable(column.Name), text})
		}
	}
	return d
}

// grid is a table that the page's script sorts, filters and pages. Most texts repeat, so each is
// kept once in Pool and rows hold its place there.
type grid struct {
	Columns []heading `json:"columns"`
	Pool    []string  `json:"pool"`
	Rows    []gridRow `json:"rows"`
	// Measure says what the points of a part are.
	Measure string `json:"measure"`
	// Preview is for readers that run no scripts.
	Preview *fixedTable `json:"-"`
	places  map[string]int
}

type gridRow struct {
	Cells []int `json:"c"`
	// Facts are names and values in turn.
	Facts []int `json:"f,omitempty"`
	// Parts is JSON within the JSON, which the browser parses only for the rows that are opened.
	// A part is its name, points, observed points and then its lines.
	Parts string `json:"p,omitempty"`
}

func (r Results[T]) grid(describe func(T) detail) *grid {
	const previewRows = 100
	table := r.fixedTable()
	g := &grid{Columns: table.Columns, Rows: make([]gridRow, len(r.Rows)), places: map[string]int{}}
	for i, cells := range table.Rows {
		g.Rows[i] = g.row(cells, describe(r.Rows[i]))
	}
	g.Preview = &fixedTable{table.Columns, table.Rows[:min(len(table.Rows), previewRows)]}
	return g
}

func (g *grid) row(cells []string, d detail) (row gridRow) {
	for _, text := range cells {
		row.Cells = append(row.Cells, g.place(text))
	}
	for _, fact := range d.facts {
		if fact[1] != "" {
			row.Facts = append(row.Facts, g.place(fact[0]), g.place(fact[1]))
		}
	}
	var parts [][]float64
	for _, p := range d.parts {
		packed := []float64{float64(g.place(p.name)), rounded(p.points, 2), rounded(p.observed, 2)}
		for _, line := range p.lines {
			packed = append(packed, float64(g.place(line...)))
		}
		parts = append(parts, packed)
	}
	if encoded, err := json.Marshal(parts); err == nil && parts != nil {
		row.Parts = string(encoded)
	}
	return row
}

// place pools texts as one entry, parted by the line breaks that Printed leaves none of.
func (g *grid) place(texts ...string) int {
	printed := make([]string, len(texts))
	for i, text := range texts {
		printed[i] = Printed(text)
	}
	entry := strings.Join(printed, "\n")
	place, found := g.places[entry]
	if !found {
		place = len(g.Pool)
		g.Pool, g.places[entry] = append(g.Pool, entry), place
	}
	return place
}

func rounded(value float64, digits int) float64 {
	return math.Round(value*math.Pow10(digits)) / math.Pow10(digits)
}
