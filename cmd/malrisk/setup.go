package main

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"malrisk/connector"
	"malrisk/connector/kibana"
	"malrisk/connector/render"
	"malrisk/mappings"
)

func init() { commands = append(commands, (*app).setupCommand) }

func (a *app) setupCommand() *cobra.Command {
	command := &cobra.Command{
		Use:     "setup",
		GroupID: operating,
		Short:   "Install the index templates, dashboards and alert rules",
		Long: `Install the index templates and, when kibana.url is set, the data views, saved searches, dashboards
and alert rules. Then print the least roles: one for setup, and one for running.

Run it again after upgrading malrisk. What nobody has edited is upgraded, and edits are kept unless
--overwrite is given. A rule always keeps its actions, its exceptions, and whether it is on.`,
		Example: `  MALRISK_KIBANA_URL=https://kibana.example.org:5601 malrisk setup
  malrisk setup --space soc --dry-run
  malrisk setup --export kibana-files`,
		Args: cobra.NoArgs,
	}
	var options kibana.Options
	flags := command.Flags()
	flags.BoolVar(&options.DryRun, "dry-run", false, "say what would change, and change nothing")
	flags.BoolVar(&options.Overwrite, "overwrite", false, "replace dashboards, searches and rules that were edited")
	flags.BoolVar(&options.NoSecurity, "no-security", false, "alert through .es-query rules, and leave the Security app alone")
	noDemo := flags.Bool("no-demo", false, "leave out the dashboards for the demo's data")
	folder := flags.String("export", "", "write everything to `DIR` instead, with no server")
	flags.String("space", "", "the `ID` of the Kibana space")
	overrides(flags, "space", "kibana.space")
	for _, other := range []string{"dry-run", "overwrite", "no-security"} {
		command.MarkFlagsMutuallyExclusive("export", other)
	}
	out := a.outputFlags(command)
	command.RunE = func(command *cobra.Command, _ []string) error {
		site, err := connector.KibanaSite(a.settings)
		if err != nil {
			return err
		}
		if *noDemo {
			site.DemoPrefix = ""
		}
		var changes []kibana.Change
		var advice []string
		if *folder != "" {
			advice, err = a.exportSetup(*folder, site)
		} else {
			changes, advice, err = a.setUp(command.Context(), site, options)
		}
		// The roles are printed after a failure too, since it may be for want of one.
		err = errors.Join(err, out.print(render.Setup(changes, connector.Roles(a.settings))))
		for _, sentence := range advice {
			a.note("%s", render.Printed(sentence))
		}
		return err
	}
	return command
}

func (a *app) exportSetup(folder string, site mappings.Site) (advice []string, err error) {
	names, err := connector.Export(folder, a.settings, site)
	if err != nil {
		return nil, err
	}
	return []string{fmt.Sprintf("Wrote to %s: %s.", folder, strings.Join(names, ", "))}, nil
}

func (a *app) setUp(ctx context.Context, site mappings.Site, options kibana.Options) (changes []kibana.Change, advice []string, err error) {
	if options.DryRun && !a.hasCluster() {
		return nil, []string{"No cluster is set, so there is nothing to compare with. --export DIR writes what setup installs."}, nil
	}
	var client *kibana.Client
	if a.settings.Kibana.URL != "" {
		if client, err = kibana.New(a.settings); err != nil {
			return nil, nil, err
		}
	}
	outcome, err := connector.SetUp(ctx, a.settings, client, site, options)
	if err != nil {
		return outcome.Changes, nil, err
	}
	return outcome.Changes, adviceOn(outcome, client, site, options), nil
}

func adviceOn(outcome kibana.Outcome, client *kibana.Client, site mappings.Site, options kibana.Options) (advice []string) {
	if slices.ContainsFunc(outcome.Changes, func(change kibana.Change) bool { return change.Action == kibana.Keep }) {
		advice = append(advice, `What is marked "keep" was edited, or not installed by setup. --overwrite replaces it.`)
	}
	if outcome.WithoutSecurity {
		advice = append(advice, "Without the Security app, the query rules under Stack Management alert on findings.")
	}
	if client == nil {
		advice = append(advice, "No Kibana is set, so this covers the templates alone. Give MALRISK_KIBANA_URL for dashboards and rules.")
	}
	if options.DryRun {
		advice = append(advice, "This was a dry run: nothing was changed.")
	} else if client != nil {
		advice = append(advice, "Start at "+client.Address()+site.StartPage()+". A rule notifies nobody until you give it an action.")
	}
	return advice
}
