package main

import (
	"slices"
	"time"

	"github.com/spf13/cobra"

	"malrisk/connector/files"
)

func init() { commands = append(commands, (*app).ingestCommand) }

func (a *app) ingestCommand() *cobra.Command {
	command := &cobra.Command{
		Use:     "ingest PATH...",
		GroupID: operating,
		Short:   "Send report files to the cluster as digests",
		Long: `For sandboxes that do not index their own reports. Each report is sent as a small digest, which
"malrisk run" then scores. Sending a report again is harmless.`,
		Example: "  malrisk ingest --watch /opt/CAPEv2/storage/analyses",
		Args:    somePaths,
	}
	watch := command.Flags().Bool("watch", false, "keep running, and send files as they appear or change")
	var interval time.Duration
	durationFlag(command, &interval, "interval", "5s", "how often --watch looks")
	scoringFlags(command)
	command.RunE = func(command *cobra.Command, paths []string) error {
		if *watch && slices.Contains(paths, files.Stdin) {
			return usagef("--watch needs files or folders, not standard input")
		}
		if !*watch && command.Flags().Changed("interval") {
			return usagef("--interval needs --watch")
		}
		c, err := a.connect()
		if err != nil {
			return err
		}
		if *watch {
			return c.Watch(command.Context(), paths, interval)
		}
		return c.Ingest(command.Context(), paths)
	}
	return command
}
