package render

import (
	"fmt"
	"time"

	"malrisk/connector/document"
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
		{Name: "what_changed", Value: func(t row) any { return t.Event.Reason }, Wraps: true},
		{Name: "dns", Value: func(t row) any { return t.Malrisk.Traffic.Features.DNS }, CSVOnly: true},
		{Name: "mail", Value: func(t row) any { return t.Malrisk.Traffic.Features.Mail }, CSVOnly: true},
		{Name: "udp_kb", Value: func(t row) any { return t.Malrisk.Traffic.Features.UDP }, CSVOnly: true},
		{Name: "tcp_kb", Value: func(t row) any { return t.Malrisk.Traffic.Features.TCP }, CSVOnly: true},
		{Name: "https_bytes", Value: func(t row) any { return t.Malrisk.Traffic.Features.HTTPS }, CSVOnly: true},
		{Name: "frame_rate", Value: func(t row) any { return t.Malrisk.Traffic.Features.FrameRate }, CSVOnly: true},
	}}
}
