package main

import (
	"crypto/rand"
	"errors"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"malrisk/connector/document"
	"malrisk/connector/estate"
	"malrisk/connector/files"
	"malrisk/connector/render"
	"malrisk/scoring"
)

func init() { commands = append(commands, (*app).hostsCommand) }

func (a *app) hostsCommand() *cobra.Command {
	command := &cobra.Command{
		Use:     "hosts PATH...",
		GroupID: analysing,
		Short:   "Rank hosts from sandbox reports and Beats events",
		Long: `Give each host a score for each day, highest first, from the samples that it ran or contacted,
the activities in its own events, and its traffic. No server is needed.

Give reports and event files together, in any order. Events are one ECS document or search hit a
line. The JSON formats print the documents that the connector would index.

` + momentHelp,
		Example: `  malrisk hosts reports/ winlogbeat.ndjson.gz zeek.ndjson.gz
  malrisk hosts --format ndjson sysmon.ndjson`,
		Args: somePaths,
	}
	modelFlags(command)
	split, out := trafficFlags(command), a.outputFlags(command)
	command.RunE = func(command *cobra.Command, paths []string) error {
		outcome, err := a.scoreHosts(command, estate.Replay{Settings: a.settings, Split: split.Time}, paths)
		if err != nil || len(outcome.Hosts) == 0 && a.failed.Load() {
			return err
		}
		if len(outcome.Hosts) == 0 {
			a.note("No host has events of its own, or any evidence against it.")
		}
		return out.print(render.Hosts(outcome.Hosts))
	}
	return command
}

func (a *app) scoreHosts(command *cobra.Command, replay estate.Replay, paths []string) (*estate.Outcome, error) {
	scorer, model, err := a.scorerAndModel(command)
	if err != nil {
		return nil, err
	}
	// It is made only for piped input, so that files can be read where nothing may be written.
	spool := filepath.Join(os.TempDir(), "malrisk-"+rand.Text())
	defer os.RemoveAll(spool)
	reports, eventFiles, err := estate.Separate(command.Context(), files.Find(paths, files.JSON, a.fail), spool, a.fail)
	if err != nil {
		return nil, err
	}
	samples, err := readSamples(command.Context(), a, scorer.Reader, reports, func(sample *scoring.Sample, _ document.Source) *scoring.Sample { return sample })
	if err != nil {
		return nil, err
	}
	// Only now has each file that is no report either been named.
	if len(eventFiles) == 0 {
		return nil, errors.New("none of the files holds Beats events: expected one JSON object a line, each with @timestamp")
	}
	events, done := a.eventFiles(eventFiles)
	defer done()
	return replay.Hosts(events.Source(command.Context(), false), scorer.Reader.Rules, samples, func(sample *scoring.Sample) *document.Sample {
		return scorer.Result(sample, document.Source{}, model)
	})
}
