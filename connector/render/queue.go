package render

import (
	"fmt"
	"slices"
	"time"

	"malrisk/connector/document"
	"malrisk/scoring"
)

func queueSection(samples []*document.Sample, clusters map[string]string) *section {
	g := Results[*document.Sample]{Rows: samples, Columns: queueColumns(samples)}.grid(func(s *document.Sample) detail {
		return detail{queueFacts(s, clusters[s.Malrisk.ID]), activityParts(s.Malrisk.Activities)}
	})
	g.Measure = "Contribution to the MRI:"
	return &section{Title: "Queue", Grid: g, Note: "Highest risk first. MRI is the Malware Risk Index, and the score its place from 0 to 100; " +
		"\"sandbox\" is the sandbox's own score. Open a row for its evidence, each piece with its strength from 0 to 1."}
}

// queueColumns are the terminal's, and then those for which some sample has a value.
func queueColumns(samples []*document.Sample) []Column[*document.Sample] {
	type row = *document.Sample
	columns := Samples(nil).tableColumns()
	columns[slices.IndexFunc(columns, func(c Column[row]) bool { return c.Name == "sample" })].Value = func(s row) any { return shortName(s) }
	if slices.ContainsFunc(samples, func(s row) bool { return s.Malrisk.Sandbox.Score != nil }) {
		columns = append(columns, Column[row]{Name: "sandbox", Value: func(s row) any { return s.Malrisk.Sandbox.Score }, Digits: 1})
	}
	if slices.ContainsFunc(samples, func(s row) bool { return s.Malrisk.Hosts.Count > 0 }) {
		columns = append(columns, Column[row]{Name: "hosts", Value: func(s row) any { return s.Malrisk.Hosts.Count }})
	}
	if slices.ContainsFunc(samples, func(s row) bool { return !s.Timestamp.IsZero() }) {
		columns = append(columns, Column[row]{Name: "day", Value: func(s row) any {
			text, _ := cell(s.Timestamp, 0)
			return scoring.Shorten(text, len(time.DateOnly))
		}})
	}
	return columns
}

func queueFacts(s *document.Sample, cluster string) (facts [][2]string) {
	if name := s.Name(); name != shortName(s) && name != s.Malrisk.ID {
		facts = [][2]string{{"Name", name}}
	}
	return slices.Concat(facts, sampleFacts(s),
		[][2]string{{"SHA-1", s.File.Hash.SHA1}, {"MD5", s.File.Hash.MD5}, {"Status", string(s.Malrisk.Status)}, {"Cluster", cluster}})
}

func activityParts(activities []document.Activity) (parts []part) {
	for _, activity := range activities {
		p := part{name: activity.Name, points: activity.Contribution, observed: activity.Contribution}
		if activity.Evidence > activity.Observed {
			p.observed *= activity.Observed / activity.Evidence
		}
		for _, rule := range activity.Rules {
			p.lines = append(p.lines, []string{fmt.Sprintf("%.2f %s", rule.Strength, rule.Says), rule.Example})
		}
		parts = append(parts, p)
	}
	return parts
}
