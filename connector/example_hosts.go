package connector

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"strconv"

	"malrisk/connector/beats"
	"malrisk/connector/config"
	"malrisk/connector/demo"
	"malrisk/connector/document"
	"malrisk/connector/elastic"
	"malrisk/connector/estate"
	"malrisk/scoring"
	"malrisk/scoring/traffic"
)

// exampleIncidents picks the newest of the samples that behaved as their families do.
func exampleIncidents(span demo.Span) (incidents demo.Incidents) {
	for report := range demo.Reports(span) {
		switch {
		case report.Family == "LockBit" && bytes.Contains(report.JSON, []byte(".docx.lockbit")):
			incidents.Ran = report
		case report.Family == "Remcos" && len(report.Servers) > 0:
			incidents.Called = report
		}
	}
	return incidents
}

// ExampleHosts scores the hosts of the span's made-up events, highest first, given the analyses'
// results. It adds to each of those the hosts that saw it.
func (s *Scorer) ExampleHosts(span demo.Span, analyses []Analysis, results []*document.Sample) ([]*document.Host, error) {
	samples, byID := make([]*scoring.Sample, len(analyses)), map[string]*document.Sample{}
	for i, analysis := range analyses {
		samples[i] = analysis.Sample
	}
	for _, result := range results {
		byID[result.Event.ID] = result
	}
	events := func(use func(*scoring.Observation)) error {
		var parser beats.Parser
		for event := range demo.Events(span, exampleIncidents(span)) {
			observation, err := parser.Parse(event)
			if observation == nil {
				return cmp.Or(err, fmt.Errorf("an example event was skipped: %v", parser.Tally))
			}
			use(observation)
		}
		return nil
	}
	replay := estate.Replay{Settings: &config.Config{Traffic: config.Traffic{Detector: traffic.Combined, Period: scoring.Daily}}}
	outcome, err := replay.Hosts(events, s.Reader.Rules, samples, func(sample *scoring.Sample) *document.Sample { return byID[sample.ID] })
	return outcome.Hosts, err
}

func (e *Example) loadEvents(ctx context.Context, span demo.Span) error {
	index, fields := e.settings.Events.Indices[0], elastic.Object{}
	for name, kind := range demo.EventFields {
		fields[name] = elastic.Object{"type": kind}
	}
	var writes []*elastic.Write
	for event := range demo.Events(span, exampleIncidents(span)) {
		writes = append(writes, &elastic.Write{Action: elastic.Index, Ref: elastic.Ref{Index: index, ID: strconv.Itoa(len(writes))}, Document: event})
	}
	return e.fill(ctx, index, elastic.Object{"dynamic": "false", "properties": fields}, writes)
}
