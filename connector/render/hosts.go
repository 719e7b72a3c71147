package render

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"malrisk/connector/document"
	"malrisk/scoring"
)

// Hosts lays out ranked hosts.
func Hosts(hosts []*document.Host) Results[*document.Host] {
	type row = *document.Host
	page := func(out Output) error { return hostPage(hosts).print(out) }
	return Results[row]{Title: "Hosts by risk", Rows: hosts, Page: page, Columns: []Column[row]{
		{Name: "score", Value: func(h row) any { return h.Event.RiskScoreNorm }, Digits: 1},
		{Name: "level", Value: func(h row) any { return h.Malrisk.Level }},
		{Name: "host", Value: func(h row) any { return h.Host.Name }, Max: 40},
		{Name: "day", Value: func(h row) any { return h.Timestamp.Format(time.DateOnly) }},
		{Name: "reason", Value: func(h row) any { return h.Event.Reason }, Wraps: true},
		{Name: "addresses", Value: func(h row) any { return texts(h.Host.IP) }, CSVOnly: true},
	}}
}

func texts[T fmt.Stringer](values []T) (all []string) {
	for _, value := range values {
		all = append(all, value.String())
	}
	return all
}

// Traffic lays out judged windows.
func Traffic(windows []*document.Traffic) Results[*document.Traffic] {
	type row = *document.Traffic
	return Results[row]{Title: "Traffic by host and window", Rows: windows, Columns: []Column[row]{
		{Name: "window", Value: func(t row) any { return t.Timestamp }},
		{Name: "host", Value: func(t row) any { return t.Source.IP }},
		{Name: "status", Value: func(t row) any { return t.Malrisk.Traffic.Status }},
		{Name: "connections", Value: func(t row) any { return t.Malrisk.Traffic.Connections }},
		{Name: "bytes", Value: func(t row) any { return t.Network.Bytes }},
		{Name: "reason", Value: func(t row) any { return t.Event.Reason }, Wraps: true},
		{Name: "dns", Value: func(t row) any { return t.Malrisk.Traffic.Features.DNS }, CSVOnly: true},
		{Name: "mail", Value: func(t row) any { return t.Malrisk.Traffic.Features.Mail }, CSVOnly: true},
		{Name: "udp_kb", Value: func(t row) any { return t.Malrisk.Traffic.Features.UDP }, CSVOnly: true},
		{Name: "tcp_kb", Value: func(t row) any { return t.Malrisk.Traffic.Features.TCP }, CSVOnly: true},
		{Name: "https_bytes", Value: func(t row) any { return t.Malrisk.Traffic.Features.HTTPS }, CSVOnly: true},
		{Name: "frame_rate", Value: func(t row) any { return t.Malrisk.Traffic.Features.FrameRate }, CSVOnly: true},
	}}
}

// HostExplanations lays out hosts' days one by one, with each piece of evidence.
func HostExplanations(hosts []*document.Host) Results[*document.Host] {
	results := Hosts(hosts)
	results.Text = func(out Output) error {
		pages := make([]string, len(hosts))
		for i, host := range hosts {
			pages[i] = explainHost(out, host)
		}
		_, err := fmt.Fprint(out, strings.Join(pages, "\n"))
		return err
	}
	return results
}

func explainHost(out Output, host *document.Host) string {
	var page strings.Builder
	level := host.Malrisk.Level
	fmt.Fprintf(&page, "%s  %s %.1f of 100 on %s\n", out.Paint(bold, Printed(host.Host.Name)),
		out.Paint(levelColors[level], strings.ToUpper(string(level))), *host.Event.RiskScoreNorm, host.Timestamp.Format(time.DateOnly))
	technique := host.Threat.Technique
	out.facts(&page, [][2]string{
		{"Addresses", strings.Join(texts(host.Host.IP), " ")},
		{"ATT&CK", strings.Join(slices.Concat(technique.ID, technique.Subtechnique.ID), " ")},
	})
	const indent = 27
	for _, e := range host.Malrisk.Evidence {
		fmt.Fprintf(&page, "  %+6.1f  %s  %-9s %s\n", e.Contribution, e.Time.Format("15:04"), e.Kind, out.wrap(Printed(e.Says), indent))
		for _, detail := range scoring.Distinct(append(slices.Clone(e.Examples), e.Sample)) {
			fmt.Fprintf(&page, "%*s%s\n", indent, "", out.Paint(faint, out.wrap(Printed(detail), indent)))
		}
	}
	return page.String()
}

// hostList names a sample's hosts for its explanation.
func hostList(count int, names []string) string {
	const shown = 10
	if count > shown {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:min(shown, len(names))], " "), count-shown)
	}
	return strings.Join(names, " ")
}
