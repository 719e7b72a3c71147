package main

import (
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"malrisk/connector/elastic"
	"malrisk/connector/files"
	"malrisk/connector/render"
)

func init() { commands = append(commands, (*app).explainCommand) }

func (a *app) explainCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "explain HASH|HOST|PATH",
		Short: "Show why a sample or host scored as it did",
		Long: `Show a sample's category belief and each activity's weight, evidence and contribution, with the
rules that fired. A PATH is scored on the spot; an MD5, SHA-1 or SHA-256 is looked up in the cluster.

A HOST, by name or address, is looked up there too: its latest days with evidence are shown.`,
		Example: `  malrisk explain storage/analyses/1234
  malrisk explain 9ec63c1aed7b2fad31a3b9daf44b2c27
  malrisk explain acct001`,
		Args: cobra.ExactArgs(1),
	}
	modelFlags(command)
	out := a.outputFlags(command)
	command.RunE = func(command *cobra.Command, args []string) error {
		if _, err := os.Stat(args[0]); err != nil && args[0] != files.Stdin {
			return a.explainStored(command, args[0], out)
		}
		results, _, err := a.scoreFiles(command, args)
		if err != nil || len(results) == 0 {
			return err
		}
		return out.print(render.Explanations(results))
	}
	return command
}

func (a *app) explainStored(command *cobra.Command, name string, out *output) error {
	c, err := a.connect()
	if errors.Is(err, elastic.ErrNotConfigured) {
		return fmt.Errorf("%s: there is no such file, and %w", name, err)
	} else if err != nil {
		return err
	}
	results, err := c.Results(command.Context(), name)
	if err != nil {
		return err
	}
	if len(results) > 0 {
		return out.print(render.Explanations(results))
	}
	hosts, err := c.HostResults(command.Context(), name)
	if err != nil {
		return err
	}
	if len(hosts) == 0 {
		return fmt.Errorf("%s: there is no such file, and nothing of that name in %s or %s", name, c.Store.Alias("samples"), c.Store.Alias("hosts"))
	}
	return out.print(render.HostExplanations(hosts))
}
