package main

import (
	"github.com/spf13/cobra"

	"malrisk/connector"
	"malrisk/connector/document"
	"malrisk/connector/render"
	"malrisk/scoring"
	"malrisk/scoring/cluster"
	"malrisk/scoring/risk"
)

// reportFlags adds modelFlags and --learn, which reportOnFiles reads.
func reportFlags(command *cobra.Command) {
	modelFlags(command)
	command.Flags().Bool("learn", false, "score each period by a model learnt from the periods before it, as the connector does")
	command.MarkFlagsMutuallyExclusive("learn", "model")
}

// reportOnFiles scores paths in their order, and returns beside each result what keep makes of its
// sample. keep runs concurrently.
func reportOnFiles[T any](a *app, command *cobra.Command, paths []string, out *output, keep func(*scoring.Sample) T) (report render.Report, kept []T, err error) {
	scorer, model, err := a.scorerAndModel(command)
	if err != nil {
		return report, nil, err
	}
	type reduced struct {
		result   *document.Sample
		analysis connector.Analysis
		items    []cluster.Item
		kept     T
	}
	learn := command.Flag("learn").Value.String() == "true"
	read, err := readSamples(command.Context(), a, scorer.Reader, paths, func(sample *scoring.Sample, source document.Source) reduced {
		r := reduced{items: out.mapItems(sample), kept: keep(sample)}
		if learn {
			r.analysis = connector.Analysis{Sample: sample, Source: source}
		} else {
			r.result = scorer.Result(sample, source, model)
		}
		return r
	})
	var analyses []connector.Analysis
	for _, r := range read {
		report.Samples, report.Items = append(report.Samples, r.result), append(report.Items, r.items...)
		analyses, kept = append(analyses, r.analysis), append(kept, r.kept)
	}
	if learn && err == nil {
		report.Samples, report.Models, err = scorer.ScoreHistory(command.Context(), analyses, a.settings.Learning)
	}
	if len(report.Models) == 0 {
		report.Models = []risk.PeriodModel{{Model: model}}
	}
	return report, kept, err
}

// mapItems is what the map of clusters needs of a sample: nothing, unless a page is written.
func (o *output) mapItems(sample *scoring.Sample) []cluster.Item {
	if o.format != render.HTML {
		return nil
	}
	return []cluster.Item{connector.MapItem(sample)}
}
