package main

import (
	"strings"

	"github.com/spf13/cobra"

	"malrisk/connector/document"
	"malrisk/connector/render"
	"malrisk/scoring"
)

func init() { commands = append(commands, (*app).scoreCommand) }

func (a *app) scoreCommand() *cobra.Command {
	command := &cobra.Command{
		Use:     "score PATH...",
		GroupID: analysing,
		Short:   "Rank sandbox reports and traces by risk",
		Long: `Score CAPE, Cuckoo 2 and 3, cuckoo-modified and Triage reports, and traces, highest risk first. No server is needed.

In a sandbox's storage/analyses tree only the reports are read. The JSON formats print the
documents that the connector would index, and --format html writes one page that needs no network.`,
		Example: `  malrisk score /opt/CAPEv2/storage/analyses
  malrisk score --learn --format html --output queue.html reports/
  malrisk score --model model.json --format ndjson report.json.gz`,
		Args: somePaths,
	}
	reportFlags(command)
	out := a.outputFlags(command)
	command.RunE = func(command *cobra.Command, paths []string) error {
		report, _, err := reportOnFiles(a, command, paths, out, func(*scoring.Sample) any { return nil })
		if err != nil || len(report.Samples) == 0 {
			return err
		}
		document.Rank(report.Samples)
		defer a.noteUnknownSignatures(report.Samples)
		return out.print(report.Results())
	}
	return command
}

func (a *app) noteUnknownSignatures(results []*document.Sample) {
	var names []string
	for _, result := range results {
		names = append(names, result.Malrisk.UnknownSignatures...)
	}
	if names = scoring.Distinct(names); len(names) > 0 {
		a.note("No rule names these signatures, so they count for little (add your own with --rules): %s",
			render.Printed(scoring.Shorten(strings.Join(names, ", "), 2000)))
	}
}
