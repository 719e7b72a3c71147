package main

import (
	"github.com/spf13/cobra"

	"malrisk/connector"
	"malrisk/connector/document"
	"malrisk/connector/render"
	"malrisk/scoring"
	"malrisk/scoring/label"
)

func init() { commands = append(commands, (*app).labelCommand) }

type labelRow struct {
	ID       string `json:"id"`
	Family   string `json:"family"`
	Category string `json:"category"`
	Votes    int    `json:"votes"`
	Engines  int    `json:"engines"`
	MD5      string `json:"md5,omitempty"`
	SHA1     string `json:"sha1,omitempty"`
}

var labelColumns = []render.Column[labelRow]{
	{Name: "id", Value: func(r labelRow) any { return r.ID }},
	{Name: "family", Value: func(r labelRow) any { return r.Family }},
	{Name: "category", Value: func(r labelRow) any { return r.Category }},
	{Name: "votes", Value: func(r labelRow) any { return r.Votes }},
	{Name: "engines", Value: func(r labelRow) any { return r.Engines }},
}

func (a *app) labelCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "label PATH...",
		Short: "Name each sample's family and category by antivirus vote",
		Long: `Vote on the antivirus labels in sandbox reports, VirusTotal v2 and v3 results, or AVClass input.

The family or category is empty when support is weak. "engines" counts the independent engines that
detect the file, and "votes" those that name the family.`,
		Example: "  malrisk label --format csv virustotal/",
		Args:    cobra.MinimumNArgs(1),
	}
	out := a.outputFlags(command)
	command.RunE = func(command *cobra.Command, paths []string) error {
		scorer, err := connector.NewScorer(a.settings)
		if err != nil {
			return err
		}
		scorer.Reader.Scans = true
		rows, err := readSamples(command.Context(), a, scorer.Reader, paths, func(sample *scoring.Sample, _ document.Source) labelRow {
			vote := label.Vote(sample.AVLabels)
			return labelRow{sample.Subject(), vote.Family, vote.Category, vote.FamilyVotes, vote.Engines, sample.Target.MD5, sample.Target.SHA1}
		})
		if err != nil || len(rows) == 0 {
			return err
		}
		return out.print(render.Results[labelRow]{Title: "Antivirus vote", Rows: rows, Columns: labelColumns})
	}
	return command
}
