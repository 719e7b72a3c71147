package main

import (
	"slices"

	"github.com/spf13/cobra"

	"malrisk/connector/document"
	"malrisk/connector/estate"
	"malrisk/connector/files"
	"malrisk/connector/render"
	"malrisk/scoring/traffic"
)

func init() { commands = append(commands, (*app).trafficCommand) }

func (a *app) trafficCommand() *cobra.Command {
	command := &cobra.Command{
		Use:     "traffic --baseline-until TIME PATH...",
		GroupID: analysing,
		Short:   "Find unusual traffic in files of flows",
		Long: `Profile each internal host's traffic in ten-minute windows, learn what is usual up to TIME, and
judge every window after it. No server is needed.

The files hold Packetbeat, Zeek, Suricata or other ECS flows, one document or search hit a line.
The JSON formats print the documents that the connector would index.

` + momentHelp,
		Example: `  malrisk traffic --baseline-until 2026-03-02T12:00:00Z flows.ndjson.gz
  malrisk traffic --baseline-until 2026-03-02 --anomalous --networks 198.51.100.0/24 exports/`,
		Args: somePaths,
	}
	split, out := trafficFlags(command), a.outputFlags(command)
	onlyAnomalous := command.Flags().Bool("anomalous", false, "print only the anomalous windows")
	cobra.CheckErr(command.MarkFlagRequired("baseline-until"))
	command.RunE = func(command *cobra.Command, paths []string) error {
		events, done := a.eventFiles(files.Find(paths, files.JSON, a.fail))
		windows, bytes, err := estate.Replay{Settings: a.settings, Split: split.Time}.Traffic(events.Source(command.Context(), true))
		if done(); err != nil || events.Tally.Understood == 0 && a.failed.Load() {
			return err
		}
		a.note("The flows carry %d bytes.", bytes)
		a.noteTraffic(windows)
		return out.print(render.Traffic(slices.DeleteFunc(windows, func(window *document.Traffic) bool {
			return *onlyAnomalous && !window.Malrisk.Traffic.Anomalous
		})))
	}
	return command
}

// trafficFlags adds the flags for reading flows, and returns --baseline-until.
func trafficFlags(command *cobra.Command) *moment {
	flags := command.Flags()
	choiceFlag(command, new(traffic.Combined), "detector", "", "the traffic detector", traffic.Detectors...)
	flags.StringSlice("networks", nil, "the estate's address `RANGES`, such as 198.51.100.0/24, in place of the private ones")
	overrides(flags, "detector", "traffic.detector")
	overrides(flags, "networks", "estate.networks")
	var split moment
	flags.Var(&split, "baseline-until", "learn what is usual from the windows before `TIME`")
	return &split
}

// eventFiles returns a reader of event files. done ends its progress bar and accounts for the documents.
func (a *app) eventFiles(found []files.File) (events *estate.Files, done func()) {
	var total int64
	for _, file := range found {
		total += file.Size
	}
	advance, finish := a.progress("reading events", total)
	events = &estate.Files{Found: found, Done: func(file files.File, err error) {
		if advance(file.Size); err != nil {
			a.fail(files.Wrap(file.Path, err))
		}
	}}
	return events, func() {
		if finish(); events.Tally.Total() > 0 {
			a.note("Read %v.", events.Tally)
		}
	}
}

func (a *app) noteTraffic(windows []*document.Traffic) {
	counts := map[string]int{}
	for _, window := range windows {
		counts[window.Malrisk.Traffic.Status]++
	}
	if len(windows) == 0 {
		a.note("No host of the estate has traffic after that time. If its addresses are not private ones, give --networks.")
		return
	}
	a.note("%d windows: %d anomalous, %d normal, %d of hosts still learning.",
		len(windows), counts[document.Anomalous], counts[document.Normal], counts[document.Learning])
}
