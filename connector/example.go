package connector

import (
	"bytes"
	"context"
	"fmt"
	"log/slog"
	"strconv"
	"time"

	"malrisk/connector/config"
	"malrisk/connector/demo"
	"malrisk/connector/elastic"
)

// ExampleSpan is the demo's: six weeks that end now.
func ExampleSpan(now time.Time) demo.Span {
	return demo.Span{From: now.AddDate(0, 0, -42), To: now, Reports: 420, Seed: 1}
}

// ReadExample digests the span's made-up reports.
func (s *Scorer) ReadExample(span demo.Span) (analyses []Analysis, err error) {
	reader := *s.Reader
	reader.Zone = time.UTC
	for made := range demo.Reports(span) {
		report, err := reader.Read(bytes.NewReader(made.JSON))
		if err != nil {
			return nil, err
		}
		analyses = append(analyses, Analysis{Sample: report.Digest()})
	}
	return analyses, nil
}

// DemoPrefix is the index prefix of the demo's data, which no real alias, pattern or rule matches.
func DemoPrefix(prefix string) string { return prefix + "-demo" }

// Example is a connector that reads and writes the demo's indices only.
type Example struct {
	*Connector
	// reports is the index that stands in for the sandbox's.
	reports string
}

// NewExample takes the cluster and the judgements from the user's settings.
func NewExample(settings config.Config, log *slog.Logger) (*Example, error) {
	settings.Index.Prefix = DemoPrefix(settings.Index.Prefix)
	example := &Example{reports: settings.Index.Prefix + "-input-reports"}
	settings.Reports = config.Reports{Indices: []string{example.reports}, Chosen: true, TimeZone: config.Zone{Location: time.UTC}}
	settings.Events.Indices, settings.Events.Chosen, settings.Estate = []string{settings.Index.Prefix + "-input-events"}, false, config.Estate{}
	settings.Retention = nil
	var err error
	example.Connector, err = New(&settings, log)
	return example, err
}

// Load replaces the demo's data with the span's, and runs every job on it.
func (e *Example) Load(ctx context.Context, span demo.Span) error {
	if err := e.Unload(ctx); err != nil {
		return err
	}
	var writes []*elastic.Write
	for report := range demo.Reports(span) {
		writes = append(writes, &elastic.Write{Action: elastic.Index, Ref: elastic.Ref{Index: e.reports, ID: strconv.Itoa(report.Task)}, Document: report.JSON})
	}
	if err := e.fill(ctx, e.reports, elastic.Object{"dynamic": "false"}, writes); err != nil {
		return err
	}
	if err := e.loadEvents(ctx, span); err != nil {
		return err
	}
	return e.RunOnce(ctx)
}

func (e *Example) fill(ctx context.Context, index string, mapping elastic.Object, writes []*elastic.Write) error {
	if err := e.Store.Client.CreateIndex(ctx, index, elastic.Object{"mappings": mapping}); err != nil {
		return err
	}
	if _, err := e.Store.Write(ctx, writes); err != nil {
		return err
	}
	return e.Store.Client.Refresh(ctx, index)
}

// Unload deletes the demo's indices and templates.
func (e *Example) Unload(ctx context.Context) error {
	inputs, err := e.Store.Client.Indices(ctx, e.Store.Prefix+"-input-*")
	if err != nil {
		return err
	}
	for name := range inputs {
		if err := e.Store.Client.DeleteIndex(ctx, name); err != nil {
			return fmt.Errorf("deleting %s: %w", name, err)
		}
	}
	return e.Store.Uninstall(ctx)
}
