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
		Use:   "score PATH...",
		Short: "Rank sandbox reports and traces by risk",
		Long: `Score CAPE, Cuckoo and cuckoo-modified reports, and traces, highest risk first. No server is needed.

In a sandbox's storage/analyses tree only the reports are read. The JSON formats print the
documents that the connector would index.`,
		Example: `  malrisk score /opt/CAPEv2/storage/analyses
  malrisk score --format html --output queue.html reports/
  malrisk score --model model.json --format ndjson report.json.gz`,
		Args: cobra.MinimumNArgs(1),
	}
	modelFlags(command)
	out := a.outputFlags(command)
	command.RunE = func(command *cobra.Command, paths []string) error {
		results, _, err := a.scoreFiles(command, paths)
		if err != nil || len(results) == 0 {
			return err
		}
		defer a.noteUnknownSignatures(results)
		return out.print(render.Samples(results))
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
