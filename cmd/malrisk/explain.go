package main

import (
	"errors"
	"fmt"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"malrisk/connector"
	"malrisk/connector/document"
	"malrisk/connector/elastic"
	"malrisk/connector/files"
	"malrisk/connector/grouping"
	"malrisk/connector/render"
	"malrisk/scoring"
	"malrisk/scoring/cluster"
)

func init() { commands = append(commands, (*app).explainCommand) }

func (a *app) explainCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "explain HASH|HOST|PATH",
		Short: "Show why a sample or host scored as it did",
		Long: `Show a sample's category belief and each activity's weight, evidence and contribution, with the
rules that fired, the calls that decided the classifier, and its nearest neighbours. A PATH is scored
on the spot; an MD5, SHA-1 or SHA-256 is looked up in the cluster.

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
		return a.explainFiles(command, args, out)
	}
	return command
}

// maxCompared bounds the search for neighbours among files, which compares each pair.
const maxCompared = 500

func (a *app) explainFiles(command *cobra.Command, paths []string, out *output) error {
	scorer, model, err := a.scorerAndModel(command)
	if err != nil {
		return err
	}
	type explained struct {
		*document.Explanation
		item cluster.Item
	}
	read, err := readSamples(command.Context(), a, scorer.Reader, paths, func(sample *scoring.Sample, source document.Source) explained {
		result := scorer.Result(sample, source, model)
		return explained{connector.NewExplanation(result, sample, model), result.Item(sample, a.settings.Clusters)}
	})
	if err != nil || len(read) == 0 {
		return err
	}
	slices.SortStableFunc(read, func(a, b explained) int { return document.ByRisk(a.Sample, b.Sample) })
	explanations, items := make([]*document.Explanation, len(read)), make([]cluster.Item, len(read))
	for i, one := range read {
		explanations[i], items[i] = one.Explanation, one.item
	}
	for i := range min(len(read), maxCompared) {
		if explanations[i].Neighbors, err = grouping.Nearest(items[i], items[:min(len(items), maxCompared)], a.settings.Clusters); err != nil {
			return err
		}
	}
	return out.print(render.Explained(explanations))
}

func (a *app) explainStored(command *cobra.Command, name string, out *output) error {
	c, err := a.connect()
	if errors.Is(err, elastic.ErrNotConfigured) {
		return fmt.Errorf("%s: there is no such file, and %w", name, err)
	} else if err != nil {
		return err
	}
	results, err := c.Explain(command.Context(), name)
	if err != nil {
		return err
	}
	if len(results) > 0 {
		return out.print(render.Explained(results))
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
