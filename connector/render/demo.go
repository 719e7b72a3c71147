package render

import (
	"fmt"
	"slices"
	"strings"

	"malrisk/connector/document"
	"malrisk/scoring"
)

// Demo lays out the demo's ranked results: all of them as data, and a short tour in a terminal.
func Demo(report Report) Results[*document.Sample] {
	results, samples, models := report.Results(), report.Samples, report.Models
	results.Text = func(out Output) error {
		counts := map[scoring.Level]int{}
		var tops []*document.Sample
		for _, sample := range samples {
			const shownPerLevel = 3
			if counts[sample.Malrisk.Level]++; counts[sample.Malrisk.Level] <= shownPerLevel && sample.Malrisk.Level != "" {
				tops = append(tops, sample)
			}
		}
		var levels []string
		for _, level := range slices.Backward(scoring.Levels) {
			levels = append(levels, out.Paint(levelColors[level], fmt.Sprintf("%d %s", counts[level], level)))
		}
		fmt.Fprintf(out, "%d made-up analyses, scored by %d periods' models: %s and %d unscorable.\n\nThe top of each level:\n\n",
			len(samples), len(models), strings.Join(levels, ", "), counts[""])
		if err := Samples(tops).printTable(out); err != nil {
			return err
		}
		fmt.Fprint(out, "\nWhy the first is first:\n\n")
		if err := Explanations(samples[:1]).Text(out); err != nil {
			return err
		}
		_, err := fmt.Fprint(out, "\nNext: malrisk demo --format html --output demo.html, or malrisk score PATH for your own reports.\n")
		return err
	}
	return results
}
