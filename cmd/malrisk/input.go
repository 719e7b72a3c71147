package main

import (
	"context"
	"errors"
	"slices"

	"github.com/spf13/cobra"

	"malrisk/connector"
	"malrisk/connector/config"
	"malrisk/connector/document"
	"malrisk/connector/files"
	"malrisk/connector/sandbox"
	"malrisk/scoring"
	"malrisk/scoring/risk"
)

// eachFile reads files on all cores under a progress bar.
func (a *app) eachFile(ctx context.Context, found []files.File, read func(place int, path string)) error {
	var total int64
	for _, file := range found {
		total += file.Size
	}
	advance, done := a.progress("reading", total)
	defer done()
	return files.Each(ctx, found, func(place int, file files.File) {
		read(place, file.Path)
		advance(file.Size)
	})
}

// readSamples returns what reduce makes of each report or trace at paths, in their order. reduce
// runs concurrently. Each input that cannot be read is reported, and the rest are still read.
func readSamples[T any](ctx context.Context, a *app, reader *sandbox.Reader, paths []string, reduce func(*scoring.Sample, document.Source) T) ([]T, error) {
	found := files.Find(paths, files.JSON, a.fail)
	byFile := make([][]T, len(found))
	err := a.eachFile(ctx, found, func(place int, path string) {
		reader.ReadFile(path, func(sample *scoring.Sample) {
			byFile[place] = append(byFile[place], reduce(sample, document.Source{Path: path}))
		}, a.fail)
	})
	read := slices.Concat(byFile...)
	if len(found) > 0 && len(read) == 0 && err == nil && !a.failed.Load() {
		a.fail(errors.New("only files that accompany a report were given: name the analysis's folder"))
	}
	return read, err
}

func profileFlag(command *cobra.Command) {
	command.Flags().String("profile", "", "priors: default, paper or a `FILE`")
	overrides(command.Flags(), "profile", "scoring.profile")
}

// scoringFlags adds the flags that choose the judgements.
func scoringFlags(command *cobra.Command) {
	profileFlag(command)
	flags := command.Flags()
	flags.StringArray("rules", nil, "your own rule `FILE` or folder; may be repeated")
	flags.String("allowlist", "", "`FILE` of hashes that always score 0")
	for _, name := range []string{"rules", "allowlist"} {
		overrides(flags, name, "scoring."+name)
	}
}

// modelFlags adds scoringFlags and --model, which scorerAndModel reads.
func modelFlags(command *cobra.Command) {
	scoringFlags(command)
	command.Flags().String("model", "", "a model `FILE` from train or model show, in place of a profile's priors")
	command.MarkFlagsMutuallyExclusive("profile", "model")
}

func (a *app) scorerAndModel(command *cobra.Command) (*connector.Scorer, *risk.Model, error) {
	scorer, err := connector.NewScorer(a.settings)
	if err != nil {
		return nil, nil, err
	}
	if path := command.Flag("model").Value.String(); path != "" {
		model, err := config.LoadModel(path)
		return scorer, model, err
	}
	model, err := scorer.Profile.Learn(nil)
	return scorer, model, err
}
