package render

import (
	"fmt"
	"slices"
	"strings"

	"github.com/jedib0t/go-pretty/v6/table"
	"github.com/jedib0t/go-pretty/v6/text"

	"malrisk/scoring"
)

var levelColors = map[scoring.Level]text.Colors{
	scoring.Critical: {text.FgHiRed, text.Bold},
	scoring.High:     {text.FgRed},
	scoring.Medium:   {text.FgYellow},
	scoring.Low:      {text.Faint},
}

const (
	columnGap = 2
	// minWrapWidth keeps wrapped text readable in a narrow terminal.
	minWrapWidth = 30
)

// Paint colours text when the output takes colour.
func (o Output) Paint(colors text.Colors, plain string) string {
	if !o.Color || len(colors) == 0 {
		return plain
	}
	return text.Escape(plain, colors.EscapeSeq())
}

func (r Results[T]) tableColumns() []Column[T] {
	return slices.DeleteFunc(slices.Clone(r.Columns), func(column Column[T]) bool { return column.CSVOnly })
}

func (r Results[T]) printTable(out Output) error {
	columns := r.tableColumns()
	rows := make([]table.Row, 1+len(r.Rows))
	configs := make([]table.ColumnConfig, len(columns))
	spare := out.Width
	for c, column := range columns {
		configs[c].Number = c + 1
		rows[0] = append(rows[0], out.Paint(bold, strings.ToUpper(strings.ReplaceAll(column.Name, "_", " "))))
		widest := len(column.Name)
		for i, row := range r.Rows {
			value := column.Value(row)
			plain, numeric := cell(value, column.Digits)
			if numeric {
				configs[c].Align = text.AlignRight
			}
			plain = text.Snip(plain, column.Max, "…")
			widest = max(widest, text.StringWidthWithoutEscSequences(plain))
			level, _ := value.(scoring.Level)
			rows[1+i] = append(rows[1+i], out.Paint(levelColors[level], plain))
		}
		if !column.Wraps {
			spare -= widest
		}
		spare -= columnGap
	}
	for c, column := range columns {
		if column.Wraps && out.Width > 0 {
			configs[c].WidthMax, configs[c].WidthMaxEnforcer = max(spare, minWrapWidth), text.WrapSoft
		}
	}
	writer := table.NewWriter()
	writer.SetStyle(table.Style{Box: table.BoxStyle{PaddingRight: strings.Repeat(" ", columnGap)}})
	writer.SuppressTrailingSpaces()
	writer.SetColumnConfigs(configs)
	writer.AppendRows(rows)
	_, err := fmt.Fprintln(out, writer.Render())
	return err
}
