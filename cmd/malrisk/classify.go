package main

import (
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"malrisk/connector"
	"malrisk/connector/config"
	"malrisk/connector/document"
	"malrisk/connector/evaluate"
	"malrisk/connector/render"
	"malrisk/connector/sandbox"
	"malrisk/scoring"
	"malrisk/scoring/classify"
	"malrisk/scoring/ml/parallel"
)

func init() { commands = append(commands, (*app).classifyCommand) }

func (a *app) classifyCommand() *cobra.Command {
	command := &cobra.Command{
		Use:     "classify --train PATH PATH...",
		GroupID: analysing,
		Short:   "Learn labels from behaviour, and apply them to other samples",
		Long: `Train a classifier on labelled reports or traces, and classify the others. No server is needed.

A sample is trained under its label in --verdicts, else a trace's own label, else the category of the
sandbox's detection or the antivirus vote; one with none of them is left out.

"label" is always the best guess and "confidence" its calibrated probability. Don't act on a guess
that is marked "abstained".`,
		Example: `  malrisk classify --train history/ --verdicts verdicts.csv --explain today/
  malrisk classify --train labelled.ndjson.gz --classifier svm --format csv new.ndjson`,
		Args: somePaths,
	}
	trainPaths := command.Flags().StringArray("train", nil, "`PATH` of labelled reports or traces; may be repeated")
	explain := command.Flags().Bool("explain", false, "list the calls and signatures that decided each guess")
	cobra.CheckErr(command.MarkFlagRequired("train"))
	options, out := a.classifierFlags(command), a.outputFlags(command)
	command.RunE = func(command *cobra.Command, paths []string) error {
		if err := checkStdin(*trainPaths, paths); err != nil {
			return err
		}
		guesses, err := a.classifyFiles(command.Context(), *trainPaths, paths, options(), *explain)
		if err != nil || len(guesses) == 0 {
			return err
		}
		return out.print(render.Guesses(guesses, *explain))
	}
	return command
}

func (a *app) classifyFiles(ctx context.Context, trainPaths, paths []string, options classify.Config, explain bool) ([]render.Guess, error) {
	scorer, err := connector.NewScorer(a.settings)
	if err != nil {
		return nil, err
	}
	// The samples are read first, so that a mistyped path costs no training.
	unknown, err := readSamples(ctx, a, scorer.Reader, paths, func(sample *scoring.Sample, _ document.Source) classify.Example {
		return classify.NewExample(sample, "")
	})
	if err != nil || len(unknown) == 0 {
		return nil, err
	}
	model, err := a.trainClassifier(ctx, scorer.Reader, trainPaths, options)
	if err != nil {
		return nil, err
	}
	decisive := 0
	if explain {
		decisive = 5
	}
	return parallel.Map(unknown, func(e classify.Example) render.Guess {
		return render.NewGuess(e.Subject(), model.Predict(&e), model.Explain(&e, decisive))
	}), nil
}

func (a *app) trainClassifier(ctx context.Context, reader *sandbox.Reader, paths []string, options classify.Config) (*classify.Model, error) {
	verdicts, err := config.LoadVerdicts(a.settings.Learning.Verdicts)
	if err != nil {
		return nil, err
	}
	examples, err := readSamples(ctx, a, reader, paths, func(sample *scoring.Sample, _ document.Source) classify.Example {
		return classify.NewExample(sample, evaluate.TrainingLabel(sample, verdicts))
	})
	if err != nil {
		return nil, err
	}
	trained, err := classify.Train(ctx, examples, options)
	if err != nil {
		return nil, fmt.Errorf("training on %s: %w", strings.Join(paths, ", "), err)
	}
	report := trained.Validation
	a.note("Trained on %d of %d samples, with %d labels and %d features. Validation: accuracy %.3f, macro F1 %.3f.",
		trained.Examples, len(examples), len(report.Classes), trained.Features, report.Accuracy, report.F1)
	if decision := classify.Promote(trained, nil); !decision.Promote {
		a.note("Don't rely on this classifier: %s.", decision.Reason)
	}
	return trained.Model, nil
}
