package render

import "malrisk/connector/document"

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
