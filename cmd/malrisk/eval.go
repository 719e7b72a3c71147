package main

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"malrisk/connector/config"
	"malrisk/connector/document"
	"malrisk/connector/evaluate"
	"malrisk/connector/render"
	"malrisk/scoring"
	"malrisk/scoring/classify"
)

func init() { commands = append(commands, (*app).evalCommand) }

// evaluation is one run of eval: its flags, and then what it has read.
type evaluation struct {
	*app
	out           *output
	classifier    func() classify.Config
	crossValidate bool
	span          *span

	verdicts config.Verdicts
	report   render.Report
	cases    []evaluate.Case
	examples []classify.Example
}

func (a *app) evalCommand() *cobra.Command {
	command := &cobra.Command{
		Use:     "eval [PATH...]",
		GroupID: analysing,
		Short:   "Backtest thresholds, beside the sandbox's own score",
		Long: `Count the alerts that each threshold would have raised, in all and per day, for the reports and traces
at the paths, or else for the results in the cluster. Nothing is written to the cluster.

With --verdicts, or traces that have labels of their own, it also gives ROC, AUC, accuracy, precision,
recall, F1 and the confusion counts. A label such as benign, clean or 0 is benign, one such as unknown
is left out, and any other is malicious.

--cross-validate measures the classifier too, which takes seconds to minutes.

` + momentHelp,
		Example: `  malrisk eval --from 30d
  malrisk eval --verdicts verdicts.csv --output backtest.html reports/
  malrisk eval --cross-validate --classifier forest traces.ndjson.gz`,
	}
	e := &evaluation{app: a, out: a.outputFlags(command), classifier: a.classifierFlags(command), span: spanFlags(command, "30 days before --to", "now")}
	command.Flags().BoolVar(&e.crossValidate, "cross-validate", false, "measure the classifier in five folds; implied by --classifier, --all-features and --seed")
	reportFlags(command)
	command.RunE = func(command *cobra.Command, paths []string) error {
		if err := e.settle(command, paths); err != nil {
			return err
		}
		return e.run(command, paths)
	}
	return command
}

// settle checks the flags and fills in their defaults.
func (e *evaluation) settle(command *cobra.Command, paths []string) error {
	e.crossValidate = e.crossValidate || givenAmong(command, "classifier", "all-features", "seed") != ""
	if flag := givenAmong(command, "profile", "model", "rules", "allowlist", "learn"); flag != "" && len(paths) == 0 {
		return usagef("--%s applies to files: the cluster's results are read as they were scored", flag)
	}
	return e.span.settle(paths, func(to time.Time) time.Time { return to.AddDate(0, 0, -30) })
}

func (e *evaluation) run(command *cobra.Command, paths []string) (err error) {
	if e.verdicts, err = config.LoadVerdicts(e.settings.Learning.Verdicts); err != nil {
		return err
	}
	if len(paths) > 0 {
		err = e.readFiles(command, paths)
	} else {
		err = e.readCluster(command.Context())
	}
	if err != nil || len(e.cases) == 0 {
		return err
	}
	// The setting's verdicts may well be about other samples; the flag's are meant for these.
	if command.Flags().Changed("verdicts") {
		e.checkVerdictsMatch()
	}
	backtest := evaluate.Backtest(e.cases, e.span.to.Sub(e.span.from.Time))
	if e.crossValidate {
		backtest.Classifier = e.measureClassifier(command.Context())
	}
	document.Rank(e.report.Samples)
	return e.out.print(render.Evaluation(backtest, e.report))
}

func (e *evaluation) readFiles(command *cobra.Command, paths []string) error {
	type truth struct {
		label    string
		examples []classify.Example
	}
	report, truths, err := reportOnFiles(e.app, command, paths, e.out, func(sample *scoring.Sample) truth {
		if !e.crossValidate {
			return truth{label: sample.Label}
		}
		return truth{sample.Label, []classify.Example{e.example(sample)}}
	})
	e.report = report
	for i, result := range report.Samples {
		e.cases = append(e.cases, evaluate.Case{Sample: result, Label: cmp.Or(evaluate.VerdictOn(result, e.verdicts), truths[i].label)})
		e.examples = append(e.examples, truths[i].examples...)
	}
	return err
}

func (e *evaluation) example(sample *scoring.Sample) classify.Example {
	return classify.NewExample(sample, evaluate.Class(sample, e.verdicts))
}

func (e *evaluation) readCluster(ctx context.Context) error {
	c, err := e.connect()
	if err != nil {
		return fmt.Errorf("no PATH was given, and %w", err)
	}
	from, to, page := e.span.from.Time, e.span.to.Time, e.out.format == render.HTML
	if e.report.Samples, err = c.StoredResults(ctx, from, to, page); err != nil {
		return err
	}
	for _, result := range e.report.Samples {
		e.cases = append(e.cases, evaluate.Case{Sample: result, Label: evaluate.VerdictOn(result, e.verdicts)})
	}
	if e.crossValidate {
		e.examples, err = c.StoredExamples(ctx, from, to, e.example)
	}
	if err != nil || !page {
		return err
	}
	if e.report.Models, err = c.ModelsBehind(ctx, e.report.Samples); err != nil {
		return err
	}
	document.Rank(e.report.Samples)
	e.report.Items, err = c.StoredItems(ctx, e.report.Samples[:min(len(e.report.Samples), render.MaxMapped)])
	return err
}

func (e *evaluation) checkVerdictsMatch() {
	matched := slices.ContainsFunc(e.cases, func(c evaluate.Case) bool { return evaluate.VerdictOn(c.Sample, e.verdicts) != "" })
	if path := e.settings.Learning.Verdicts; path != "" && !matched {
		e.fail(fmt.Errorf("%s: none of its %d labels is for one of these %d analyses", path, len(e.verdicts), len(e.cases)))
	}
}

// measureClassifier reports a failure, which leaves the rest of the backtest standing.
func (e *evaluation) measureClassifier(ctx context.Context) *classify.Evaluation {
	e.note("Cross-validating the classifier in five folds.")
	result, err := classify.CrossValidate(ctx, e.examples, e.classifier())
	if err != nil {
		e.fail(fmt.Errorf("cross-validating: %w", err))
		return nil
	}
	return &result
}
