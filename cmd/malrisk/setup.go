package main

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"malrisk/connector"
	"malrisk/connector/kibana"
	"malrisk/connector/render"
	"malrisk/mappings"
)

func init() { commands = append(commands, (*app).setupCommand) }

func (a *app) setupCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "setup",
		Short: "Install the index templates, dashboards and alert rules",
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
	flags.String("space", "", "the `ID` of a Kibana space")
	overrides(flags, "space", "kibana.space")
	for _, other := range []string{"dry-run", "overwrite", "no-security"} {
		command.MarkFlagsMutuallyExclusive("export", other)
	}
	command.RunE = func(command *cobra.Command, _ []string) error {
		if flags.Changed("export") && *folder == "" {
			return usagef("--export needs a folder")
		}
		site, err := connector.KibanaSite(a.settings)
		if err != nil {
			return err
		}
		if *noDemo {
			site.DemoPrefix = ""
		}
		if *folder != "" {
			return a.exportSetup(*folder, site)
		}
		// The roles are printed after a failure too, since it may be for want of one.
		return errors.Join(a.setUp(command.Context(), site, options), a.printRoles())
	}
	return command
}

func (a *app) exportSetup(folder string, site mappings.Site) error {
	if err := connector.Export(folder, a.settings, site); err != nil {
		return err
	}
	a.note("Wrote objects.ndjson, rules.ndjson, query-rules.json, templates.json and roles.json to %s.", render.Printed(folder))
	return a.printRoles()
}

func (a *app) setUp(ctx context.Context, site mappings.Site, options kibana.Options) (err error) {
	if options.DryRun && !a.hasCluster() {
		a.note("No cluster is set, so there is nothing to compare with. --export DIR writes what setup installs.")
		return nil
	}
	var client *kibana.Client
	if a.settings.Kibana.URL != "" {
		if client, err = kibana.New(a.settings); err != nil {
			return err
		}
	}
	outcome, err := connector.SetUp(ctx, a.settings, client, site, options)
	if err := errors.Join(err, render.Installed(a.stdout, outcome.Changes)); err != nil {
		return err
	}
	a.advise(outcome, client, site, options)
	return nil
}

func (a *app) advise(outcome kibana.Outcome, client *kibana.Client, site mappings.Site, options kibana.Options) {
	if slices.ContainsFunc(outcome.Changes, func(change kibana.Change) bool { return change.Action == kibana.Keep }) {
		a.note(`What is marked "keep" was edited, or not installed by setup. --overwrite replaces it.`)
	}
	if outcome.WithoutSecurity {
		a.note("Without the Security app, the query rules under Stack Management alert on findings.")
	}
	switch {
	case client == nil:
		a.note("No Kibana is set, so this covers the templates alone. Give MALRISK_KIBANA_URL for dashboards and rules.")
	case !options.DryRun:
		a.note("Start at %s%s. A rule notifies nobody until you give it an action.", client.Address(), site.StartPage())
	}
	if options.DryRun {
		a.note("This was a dry run: nothing was changed.")
	}
}

func (a *app) printRoles() error {
	fmt.Fprintln(a.stdout, "\n# The least roles, for Dev Tools. Rules run under the credentials that installed them: keep those valid.")
	return render.Roles(a.stdout, connector.Roles(a.settings))
}
