package render

import (
	"encoding/csv"
	"strings"
)

func (r Results[T]) printCSV(out Output) error {
	records := make([][]string, 1+len(r.Rows))
	for _, column := range r.Columns {
		records[0] = append(records[0], column.Name)
		for i, row := range r.Rows {
			text, numeric := cell(column.Value(row), allDigits)
			if !numeric {
				text = defuse(text)
			}
			records[1+i] = append(records[1+i], text)
		}
	}
	return csv.NewWriter(out).WriteAll(records)
}

// afterSemicolon matters where a spreadsheet splits cells at semicolons, as in much of Europe.
var afterSemicolon = strings.NewReplacer(";=", ";'=", ";+", ";'+", ";-", ";'-", ";@", ";'@")

// defuse keeps a spreadsheet from running text as a formula.
func defuse(text string) string {
	if strings.IndexAny(strings.TrimSpace(text), "=+-@") == 0 {
		text = "'" + text
	}
	return afterSemicolon.Replace(text)
}
