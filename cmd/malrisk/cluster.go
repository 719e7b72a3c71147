package main

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"malrisk/connector/document"
	"malrisk/connector/render"
	"malrisk/scoring"
	"malrisk/scoring/cluster"
)

func init() { commands = append(commands, (*app).clusterCommand) }

type clusterOptions struct {
	by        cluster.By
	settings  cluster.Settings
	costs     map[string]string
	contacted string
	summary   bool
}

func (a *app) clusterCommand() *cobra.Command {
	options := clusterOptions{settings: cluster.Defaults()}
	command := &cobra.Command{
		Use:   "cluster PATH...",
		Short: "Group samples by what they did or whom they contacted",
		Long: `Group reports and traces by behaviour (edit distance and k-medoids) or by network (Jaccard
distance and DBSCAN). Common infrastructure, such as public resolvers, links nothing.

Each sample is printed with its cluster and that cluster's most central sample, the medoid. A sample
has neither when it showed nothing to compare, or when it is novel: like no cluster.`,
		Example: `  malrisk cluster --summary reports/
  malrisk cluster --by behavior --k 64 --cost file-write=2,value=1 traces.ndjson
  malrisk cluster --by network --contacted 203.0.113.7 reports/`,
		Args: cobra.MatchAll(cobra.MinimumNArgs(1), options.check),
	}
	flags, settings := command.Flags(), &options.settings
	flags.StringVar((*string)(&options.by), "by", string(cluster.Behavior), "behavior or network")
	flags.IntVar(&settings.K, "k", settings.K, "behavior: the number of clusters; chosen when not given")
	flags.Float64Var(&settings.Radius, "radius", settings.Radius, "behavior: the distance from which a sample is novel, when k is chosen")
	flags.IntVar(&settings.Events, "events", settings.Events, "behavior: how many of the first events to read")
	flags.StringToStringVar(&options.costs, "cost", nil, "behavior: `NAME=FACTOR` for insert, delete, substitute, value, rarity or a kind of event")
	flags.Float64Var(&settings.Eps, "eps", settings.Eps, "network: the greatest distance between neighbours")
	flags.IntVar(&settings.MinPoints, "min-points", settings.MinPoints, "network: the neighbours that a core sample needs, itself included")
	flags.StringVar(&options.contacted, "contacted", "", "group only the samples that reached this `IP-OR-DOMAIN`")
	flags.BoolVar(&options.summary, "summary", false, "print one row for each cluster, not each sample")
	modelFlags(command)
	out := a.outputFlags(command)
	for _, name := range []string{"k", "radius", "events", "eps", "min-points"} {
		overrides(flags, name, "clusters."+strings.ReplaceAll(name, "-", "_"))
	}
	command.RunE = func(command *cobra.Command, paths []string) error {
		options.settings = a.settings.Clusters
		if err := options.check(command, paths); err != nil {
			return err
		}
		return a.cluster(command, paths, &options, out)
	}
	return command
}

// check runs with the check of the arguments, so that a bad flag is a usage error, and again on the
// configured settings.
func (o *clusterOptions) check(command *cobra.Command, _ []string) error {
	given := command.Flags().Changed
	if !given("by") && slices.ContainsFunc([]string{"contacted", "eps", "min-points"}, given) {
		o.by = cluster.Network
	}
	if given("contacted") && strings.TrimSpace(o.contacted) == "" {
		return errors.New("--contacted needs an address or a domain")
	}
	for name, text := range o.costs {
		factor, err := strconv.ParseFloat(text, 64)
		if err != nil {
			return fmt.Errorf("--cost %s: %q is not a number", name, text)
		}
		o.settings.Costs.Set(name, factor)
	}
	return cmp.Or(o.by.Validate(), o.settings.Validate())
}

func (a *app) cluster(command *cobra.Command, paths []string, options *clusterOptions, out *output) error {
	items, err := a.clusterItems(command, paths, options)
	if err != nil || len(items) == 0 && a.failed.Load() {
		return err
	}
	start := time.Now()
	model, assignments, err := cluster.Build(options.by, items, options.settings, nil)
	if err != nil {
		return err
	}
	a.log.Debug("clustered", "samples", len(items), "seconds", time.Since(start).Seconds())
	if options.summary {
		return out.print(render.ClusterSummaries(model.Summarize(items, assignments)))
	}
	return out.print(render.ClusterMembers(model, items, assignments))
}

func (a *app) clusterItems(command *cobra.Command, paths []string, options *clusterOptions) ([]cluster.Item, error) {
	scorer, model, err := a.scorerAndModel(command)
	if err != nil {
		return nil, err
	}
	read, err := readSamples(command.Context(), a, scorer.Reader, paths, func(sample *scoring.Sample, source document.Source) []cluster.Item {
		if options.contacted != "" && !cluster.Contacted(sample, options.contacted) {
			return nil
		}
		return []cluster.Item{scorer.Result(sample, source, model).Item(sample, options.settings)}
	})
	items := slices.Concat(read...)
	if len(items) == 0 && len(read) > 0 {
		a.note("None of the %d samples contacted %s.", len(read), render.Printed(options.contacted))
	}
	return items, err
}
