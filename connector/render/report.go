package render

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"malrisk/connector/document"
	"malrisk/scoring"
	"malrisk/scoring/cluster"
	"malrisk/scoring/risk"
)

// Report is ranked results, with what else their HTML page can show.
type Report struct {
	Samples []*document.Sample
	// Models are oldest first. One without a period scored everything.
	Models []risk.PeriodModel
	Hosts  []*document.Host
	// Items, in any order, are clustered for the map.
	Items []cluster.Item
}

// Results lays the report out.
func (r Report) Results() Results[*document.Sample] {
	results := Samples(r.Samples)
	results.Page = r.printPage
	return results
}

func (r Report) printPage(out Output) error {
	p := page{Title: "Malware risk report", Lead: r.lead(), Tiles: levelTiles(r.Samples, shownLevels, shownLevel)}
	if len(r.Hosts) > 0 {
		p.Tiles = append(p.Tiles, tile{prose("%d", len(hostsAtRisk(r.Hosts))), "hosts at risk", prose("high or critical, of %d", len(worstDays(r.Hosts))), "first"})
	}
	const timelineHeight = 190
	p.add(timelineSection(r.Samples, timelineHeight), familySection(r.Samples))
	p.add(r.sections()...)
	return p.print(out)
}

// sections are the queue and what follows it.
func (r Report) sections() []*section {
	clusters := mapClusters(r.Samples, r.Items)
	sections := []*section{queueSection(r.Samples, clusters.bySubject), hostSection(r.Hosts), activitySection(r.Samples)}
	return slices.Concat(sections, clusters.sections, weightSections(r.Models))
}

func (r Report) lead() string {
	lead := quantity(len(r.Samples), "sandbox analysis", "sandbox analyses") + during(spanOf(r.Samples)) + "."
	if len(r.Samples) > 0 && r.Samples[0].Malrisk.Level.AtLeast(scoring.High) {
		first := r.Samples[0]
		lead += fmt.Sprintf(" First to handle: %s (%s).", scoring.Shorten(first.Name(), 80), cmp.Or(first.Malrisk.Family, first.Malrisk.Category.Name))
	}
	if hosts := hostsAtRisk(r.Hosts); len(hosts) > 0 {
		lead += fmt.Sprintf(" First host to look at: %s.", hosts[0].Host.Name)
	}
	return lead
}

func during(first, last time.Time) string {
	const day = "2 January 2006"
	switch {
	case first.IsZero():
		return ""
	case first.Format(day) == last.Format(day):
		return " on " + first.Format(day)
	}
	return " from " + first.Format(day) + " to " + last.Format(day)
}

var levelNotes = map[scoring.Level]string{
	scoring.Critical:               fmt.Sprintf("score above %d of 100", scoring.HighTop),
	scoring.High:                   fmt.Sprintf("above %d", scoring.MediumTop),
	scoring.Medium:                 fmt.Sprintf("above %d", scoring.LowTop),
	scoring.Low:                    fmt.Sprintf("up to %d", scoring.LowTop),
	scoring.Level(risk.Unscorable): "failed or empty, not clean",
}

func levelTiles[T any](rows []T, levels []scoring.Level, levelOf func(T) scoring.Level) (tiles []tile) {
	counts := map[scoring.Level]int{}
	for _, row := range rows {
		counts[levelOf(row)]++
	}
	for _, level := range levels {
		tiles = append(tiles, tile{prose("%d", counts[level]), string(level), levelNotes[level], string(level)})
	}
	return tiles
}

func familySection(ranked []*document.Sample) *section {
	const shown = 6
	type row = *document.Sample
	var tops []row
	counts := map[string]int{}
	for _, sample := range ranked {
		if family := sample.Malrisk.Family; family != "" && sample.Event.RiskScore != nil {
			if counts[family]++; counts[family] == 1 {
				tops = append(tops, sample)
			}
		}
	}
	if len(tops) < 2 {
		return nil
	}
	return &section{Title: "Riskiest families", Half: true, Table: Results[row]{Rows: tops[:min(len(tops), shown)], Columns: []Column[row]{
		{Name: "family", Value: func(s row) any { return s.Malrisk.Family }},
		{Name: "category", Value: func(s row) any { return s.Malrisk.Category.Name }},
		{Name: "analyses", Value: func(s row) any { return counts[s.Malrisk.Family] }},
		{Name: "highest score", Value: func(s row) any { return s.Event.RiskScoreNorm }, Digits: 1},
		{Name: "level", Value: func(s row) any { return s.Malrisk.Level }},
	}}.fixedTable()}
}

func queueSection(samples []*document.Sample, clusters map[string]string) *section {
	queue := Samples(samples)
	queue.Columns = append(queue.tableColumns(),
		Column[*document.Sample]{Name: "sandbox", Value: func(s *document.Sample) any { return s.Malrisk.Sandbox.Score }, Digits: 1},
		Column[*document.Sample]{Name: "day", Value: func(s *document.Sample) any {
			text, _ := cell(s.Timestamp, 0)
			return scoring.Shorten(text, len(time.DateOnly))
		}})
	if slices.ContainsFunc(samples, func(s *document.Sample) bool { return s.Malrisk.Hosts.Count > 0 }) {
		queue.Columns = append(queue.Columns, Column[*document.Sample]{Name: "hosts", Value: func(s *document.Sample) any { return s.Malrisk.Hosts.Count }})
	}
	g := queue.grid(func(s *document.Sample) detail {
		further := [][2]string{{"SHA-1", s.File.Hash.SHA1}, {"MD5", s.File.Hash.MD5}, {"Status", string(s.Malrisk.Status)}, {"Cluster", clusters[s.Malrisk.ID]}}
		return detail{slices.Concat(sampleFacts(s), further), activityParts(s.Malrisk.Activities)}
	})
	g.Measure = "Contribution to the MRI:"
	return &section{Title: "Queue", Grid: g, Note: "Highest risk first. MRI is the Malware Risk Index, and the score its place from 0 to 100; " +
		"\"sandbox\" is the sandbox's own score. Open a row for its evidence."}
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
