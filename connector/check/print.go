package check

import (
	"fmt"
	"strings"

	"github.com/jedib0t/go-pretty/v6/text"

	"malrisk/connector/render"
)

var columns = []render.Column[Diagnosis]{
	{Name: "status", Value: func(d Diagnosis) any { return d.Status }},
	{Name: "subject", Value: func(d Diagnosis) any { return d.Subject }},
	{Name: "code", Value: func(d Diagnosis) any { return d.Code }},
	{Name: "detail", Value: func(d Diagnosis) any { return d.Detail }},
	{Name: "remedy", Value: func(d Diagnosis) any { return d.Remedy }},
}

var statusColors = map[Status]text.Colors{OK: {text.FgGreen}, Warning: {text.FgYellow}, Failed: {text.FgHiRed, text.Bold}}

// Print writes the report in the output's format.
func (r Report) Print(out render.Output) error {
	return render.Results[Diagnosis]{Title: "Check", Rows: r, Columns: columns, Text: r.printText}.Print(out)
}

// printText puts each remedy under its diagnosis: side by side they would not fit a terminal.
func (r Report) printText(out render.Output) error {
	const statusWidth, subjectWidth, narrowest = 9, 12, 30
	indent := "\n" + strings.Repeat(" ", statusWidth+subjectWidth)
	wrapped := func(sentence string) string {
		if sentence = render.Printed(sentence); out.Width > 0 {
			sentence = text.WrapSoft(sentence, max(out.Width-len(indent), narrowest))
		}
		return strings.ReplaceAll(sentence, "\n", indent)
	}
	var page strings.Builder
	for _, d := range r {
		status := out.Paint(statusColors[d.Status], text.Pad(string(d.Status), statusWidth, ' '))
		page.WriteString(status + text.Pad(d.Subject, subjectWidth, ' ') + wrapped(d.Detail))
		if d.Remedy != "" {
			page.WriteString(indent + wrapped("→ "+d.Remedy))
		}
		page.WriteString("\n")
	}
	_, err := fmt.Fprint(out, page.String())
	return err
}
