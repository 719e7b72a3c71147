package main

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"malrisk/connector"
	"malrisk/connector/config"
	"malrisk/connector/document"
	"malrisk/connector/files"
	"malrisk/connector/render"
	"malrisk/connector/sandbox"
	"malrisk/scoring"
	"malrisk/scoring/classify"
	"malrisk/scoring/ml/parallel"
)

func init() { commands = append(commands, (*app).classifyCommand) }

type classifyRow struct {
	ID         string               `json:"id"`
	Label      string               `json:"label"`
	Confidence float64              `json:"confidence"`
	Abstained  bool                 `json:"abstained"`
	Reason     string               `json:"reason,omitempty"`
	DecidedBy  []classify.Influence `json:"decided_by,omitempty"`
}

var classifyColumns = []render.Column[classifyRow]{
	{Name: "id", Value: func(r classifyRow) any { return r.ID }},
	{Name: "label", Value: func(r classifyRow) any { return r.Label }},
	{Name: "confidence", Value: func(r classifyRow) any { return r.Confidence }, Digits: 2},
	{Name: "abstained", Value: func(r classifyRow) any { return r.Abstained }},
	{Name: "reason", Value: func(r classifyRow) any { return r.Reason }, Wraps: true},
}

var decidedByColumn = render.Column[classifyRow]{Name: "decided_by", Wraps: true, Value: func(r classifyRow) any {
	names := []string{}
	for _, influence := range r.DecidedBy {
		names = append(names, influence.Name)
	}
	return names
}}

// classifierOptions are the flags of any command that trains a classifier on files.
type classifierOptions struct {
	classify.Config
	verdicts string
}

func classifierFlags(command *cobra.Command) *classifierOptions {
	options, flags := &classifierOptions{}, command.Flags()
	flags.StringVar(&options.Classifier, "classifier", classify.Auto, "`NAME`: "+strings.Join(classify.Classifiers(), ", "))
	flags.BoolVar(&options.AllFeatures, "all-features", false, "skip feature selection")
	flags.Uint64Var(&options.Seed, "seed", 0, "the same `NUMBER` and samples give the same classifier")
	flags.StringVar(&options.verdicts, "verdicts", "", "CSV `FILE` of hash and label, which outranks sandbox and antivirus")
	cobra.CheckErr(command.RegisterFlagCompletionFunc("classifier", cobra.FixedCompletions(classify.Classifiers(), cobra.ShellCompDirectiveNoFileComp)))
	return options
}

func (a *app) classifyCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "classify --train PATH PATH...",
		Short: "Learn labels from behaviour, and apply them to other samples",
		Long: `Train a classifier on labelled reports or traces, and classify the others. No server is needed.

A trace is trained under its own label. A report takes its category from --verdicts, else the
sandbox's detection, else the antivirus vote; one with none of them is left out.

"label" is always the best guess and "confidence" its calibrated probability. Don't act on a guess
that is marked "abstained".`,
		Example: `  malrisk classify --train history/ --verdicts verdicts.csv --explain today/
  malrisk classify --train labelled.ndjson.gz --classifier svm --format csv new.ndjson`,
		Args: cobra.MinimumNArgs(1),
	}
	trainPaths := command.Flags().StringArray("train", nil, "`PATH` of labelled reports or traces; may be repeated")
	explain := command.Flags().Bool("explain", false, "list the calls and signatures that decided each guess")
	cobra.CheckErr(command.MarkFlagRequired("train"))
	options, out := classifierFlags(command), a.outputFlags(command)
	command.RunE = func(command *cobra.Command, paths []string) error {
		if err := options.Check(); err != nil {
			return usageError{err}
		}
		if slices.Contains(*trainPaths, files.Stdin) && slices.Contains(paths, files.Stdin) {
			return usagef("standard input can't hold both the training samples and the others")
		}
		results, err := a.classifyFiles(command.Context(), *trainPaths, paths, options, *explain)
		if err != nil || len(results.Rows) == 0 {
			return err
		}
		return out.print(results)
	}
	return command
}

func (a *app) classifyFiles(ctx context.Context, trainPaths, paths []string, options *classifierOptions, explain bool) (render.Results[classifyRow], error) {
	results := render.Results[classifyRow]{Title: "Classification", Columns: classifyColumns}
	scorer, err := connector.NewScorer(a.settings)
	if err != nil {
		return results, err
	}
	// The samples are read first, so that a mistyped path costs no training.
	unknown, err := readSamples(ctx, a, scorer.Reader, paths, func(sample *scoring.Sample, _ document.Source) classify.Example {
		return classify.NewExample(sample, "")
	})
	if err != nil || len(unknown) == 0 {
		return results, err
	}
	model, err := a.trainClassifier(ctx, scorer.Reader, trainPaths, options)
	if err != nil {
		return results, err
	}
	decisive := 0
	if explain {
		decisive, results.Columns = 5, append(slices.Clip(classifyColumns), decidedByColumn)
	}
	results.Rows = parallel.Map(unknown, func(e classify.Example) classifyRow {
		p := model.Predict(&e)
		return classifyRow{e.Subject(), p.Label, p.Confidence, p.Abstained, p.Reason, model.Explain(&e, decisive)}
	})
	return results, nil
}

// readExamples keeps a trace's label as it is written, so that guesses can be compared with it.
func (a *app) readExamples(ctx context.Context, reader *sandbox.Reader, paths []string, options *classifierOptions) ([]classify.Example, error) {
	verdicts, err := config.LoadVerdicts(options.verdicts)
	if err != nil {
		return nil, err
	}
	return readSamples(ctx, a, reader, paths, func(sample *scoring.Sample, _ document.Source) classify.Example {
		return classify.NewExample(sample, cmp.Or(strings.TrimSpace(sample.Label), verdicts.Label(sample)))
	})
}

func (a *app) trainClassifier(ctx context.Context, reader *sandbox.Reader, paths []string, options *classifierOptions) (*classify.Model, error) {
	examples, err := a.readExamples(ctx, reader, paths, options)
	if err != nil {
		return nil, err
	}
	trained, err := classify.Train(ctx, examples, options.Config)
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
