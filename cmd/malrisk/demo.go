package main

import (
	"context"
	"time"

	"github.com/spf13/cobra"

	"malrisk/connector"
	"malrisk/connector/document"
	"malrisk/connector/render"
)

func init() { commands = append(commands, (*app).demoCommand) }

func (a *app) demoCommand() *cobra.Command {
	command := &cobra.Command{
		Use:     "demo",
		GroupID: analysing,
		Short:   "Run the whole pipeline on made-up data",
		Long: `Make up six weeks of sandbox reports that end now, learn a model for each week and score them.
Then score a made-up office's hosts from their events. No server is needed.

--load puts the same data through the configured cluster, in PREFIX-demo-* indices that real runs and
rules never read. --unload deletes those indices.`,
		Example: "  malrisk demo\n  malrisk demo --output demo.html\n  malrisk demo --load",
		Args:    cobra.NoArgs,
	}
	load := command.Flags().Bool("load", false, "put the demo's data through the cluster")
	unload := command.Flags().Bool("unload", false, "delete the demo's indices from the cluster")
	scoringFlags(command)
	out := a.outputFlags(command)
	command.MarkFlagsMutuallyExclusive("load", "unload", "output")
	command.RunE = func(command *cobra.Command, _ []string) error {
		if *load || *unload {
			return a.demoOnCluster(command.Context(), *load)
		}
		return a.demoInMemory(command.Context(), out)
	}
	return command
}

func (a *app) demoInMemory(ctx context.Context, out *output) error {
	scorer, err := connector.NewScorer(a.settings)
	if err != nil {
		return err
	}
	span := connector.ExampleSpan(time.Now())
	analyses, err := scorer.ReadExample(span)
	if err != nil {
		return err
	}
	results, models, err := scorer.ScoreHistory(ctx, analyses, a.settings.Learning)
	if err != nil {
		return err
	}
	document.Rank(results)
	report := render.Report{Samples: results, Models: models}
	if report.Hosts, err = scorer.ExampleHosts(span, analyses, results); err != nil {
		return err
	}
	for _, analysis := range analyses {
		report.Items = append(report.Items, out.mapItems(analysis.Sample)...)
	}
	return out.print(render.Demo(report))
}

func (a *app) demoOnCluster(ctx context.Context, load bool) error {
	example, err := connector.NewExample(*a.settings, a.log)
	if err != nil {
		return err
	}
	example.Runner.Progress = a.progress
	if !load {
		if err = example.Unload(ctx); err == nil {
			a.note("No %s-* index is left.", example.Store.Prefix)
		}
		return err
	}
	if err = example.Load(ctx, connector.ExampleSpan(time.Now())); err == nil {
		a.note("The demo's results are in %s. \"malrisk demo --unload\" deletes them.", example.Store.Alias("samples"))
	}
	return err
}
