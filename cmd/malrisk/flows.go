package main

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"malrisk/connector/files"
	"malrisk/connector/flowmeter"
	"malrisk/connector/render"
	"malrisk/scoring/intrusion"
)

func init() { commands = append(commands, (*app).flowsCommand) }

type flowsOptions struct {
	intrusion.Config
	train         []string
	model, save   string
	onlyMalicious bool
}

func (a *app) flowsCommand() *cobra.Command {
	command := &cobra.Command{
		Use:     "flows --train PATH PATH...",
		GroupID: analysing,
		Short:   "Learn from labelled flows, and find the malicious ones among others",
		Long: `Train a detector on labelled flows, or load a saved one, and give each flow of the other files a
verdict, in their order. No server is needed.

The files hold ECS flows (Packetbeat, Zeek, Suricata), one document a line, or CICFlowMeter's CSV.
The label is labels.class or Label: anything but "benign" is malicious, and training leaves out
flows that have none. If the judged flows have labels, the verdicts are measured against them.`,
		Example: `  malrisk flows --train labelled/ --malicious today.ndjson.gz
  malrisk flows --train monday.csv --train tuesday.csv --save flows.json
  malrisk flows --model flows.json --format csv wednesday.csv`,
	}
	options, out := flowsFlags(command), a.outputFlags(command)
	command.RunE = func(command *cobra.Command, paths []string) error {
		if len(paths) == 0 && options.save == "" {
			return usagef("give a PATH of flows to judge, or --save")
		}
		if err := checkStdin(options.train, paths); err != nil {
			return err
		}
		// These are read first, so that a mistyped path costs no training.
		sets, names, err := a.readFlowFiles(command.Context(), paths)
		if err != nil || len(sets) == 0 && len(paths) > 0 {
			return err
		}
		options.For = sets
		model, err := a.flowModel(command.Context(), options)
		if err != nil || len(sets) == 0 {
			return err
		}
		return out.print(render.Flows(a.judgeFlows(model, sets, names, options.onlyMalicious)))
	}
	return command
}

func flowsFlags(command *cobra.Command) *flowsOptions {
	options, flags := &flowsOptions{}, command.Flags()
	flags.StringArrayVar(&options.train, "train", nil, "`PATH` of labelled flows; may be repeated")
	flags.StringVar(&options.model, "model", "", "judge by the model in `FILE` instead of training")
	flags.StringVar(&options.save, "save", "", "try the model on later flows from other hosts, and write it to `FILE`")
	choiceFlag(command, new(intrusion.Auto), "detector", "", "the flow detector", intrusion.Auto, intrusion.Forest, intrusion.LSTM, intrusion.Blend)
	flags.BoolVar(&options.NoEmbeddings, "no-embeddings", false, "keep the ports from the LSTM")
	flags.BoolVar(&options.AllFeatures, "all-features", false, "skip the selection of the LSTM's inputs")
	flags.Uint64Var(&options.Seed, "seed", 0, "the same `NUMBER` and flows give the same model")
	flags.BoolVar(&options.onlyMalicious, "malicious", false, "print only the malicious flows")
	overrides(flags, "detector", "flows.detector")
	command.MarkFlagsOneRequired("train", "model")
	for _, name := range []string{"train", "save", "detector", "no-embeddings", "all-features", "seed"} {
		command.MarkFlagsMutuallyExclusive("model", name)
	}
	return options
}

// readFlowFiles returns the files that have flows, and reports what could not be read.
func (a *app) readFlowFiles(ctx context.Context, paths []string) (sets []*intrusion.Set, names []string, err error) {
	found := files.Find(paths, flowmeter.Endings, a.fail)
	all := make([]*intrusion.Set, len(found))
	err = a.eachFile(ctx, found, func(place int, path string) {
		var err error
		if all[place], err = flowmeter.ReadFile(path); err != nil {
			a.fail(err)
		}
	})
	for place, set := range all {
		if set != nil && len(set.Flows) > 0 {
			sets, names = append(sets, set), append(names, found[place].Path)
			a.noteFlowFile(render.Printed(found[place].Path), set)
		}
	}
	return sets, names, err
}

func (a *app) noteFlowFile(name string, set *intrusion.Set) {
	if set.Others > 0 {
		a.note("%s: %d documents are not flows, and are left out.", name, set.Others)
	}
	if set.UnreadTime != "" {
		a.note("%s: the time %q is not like 2026-03-02 15:04:05, so the rows are taken to be in time order.", name, set.UnreadTime)
	}
}

func (a *app) flowModel(ctx context.Context, options *flowsOptions) (*intrusion.Model, error) {
	if options.model != "" {
		return flowmeter.LoadModel(options.model)
	}
	sets, _, err := a.readFlowFiles(ctx, options.train)
	if err != nil {
		return nil, err
	}
	options.Detector, options.Trial = a.settings.Flows.Detector, options.save != ""
	model, err := intrusion.Train(ctx, sets, options.Config)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", strings.Join(options.train, ", "), err)
	}
	a.noteFlowModel(model)
	if options.save != "" {
		if err := saveJSON(options.save, model); err != nil {
			a.fail(err) // the verdicts are still worth having
		}
	}
	return model, nil
}

func saveJSON(path string, value any) error {
	content, err := json.Marshal(value)
	if err != nil {
		return err
	}
	return os.WriteFile(path, append(content, '\n'), 0o666)
}

func (a *app) noteFlowModel(model *intrusion.Model) {
	a.note("Trained the %s on %d benign and %d malicious flows, with %d columns.",
		model.Detector, model.Trained.Benign, model.Trained.Malicious, len(model.Columns))
	if v := model.Validation; v != nil {
		a.note("F1 in validation: forest %.4f, lstm %.4f, blend %.4f. Expect less on another network.",
			v[intrusion.Forest].Quality().F1, v[intrusion.LSTM].Quality().F1, v[intrusion.Blend].Quality().F1)
	}
	if passed, reason := model.Trial.Decide(); passed {
		a.note("The model passed its trial: %s.", reason)
	} else if model.Trial != nil {
		a.note("The connector will not use this model: %s.", reason)
	}
}

func (a *app) judgeFlows(model *intrusion.Model, sets []*intrusion.Set, names []string, onlyMalicious bool) (rows []*render.FlowVerdict) {
	var outcome intrusion.Outcome
	for i, set := range sets {
		verdicts, err := model.Predict(set)
		if err != nil {
			a.fail(files.Wrap(names[i], err))
		}
		for place, verdict := range verdicts {
			if outcome.Add(set.Flows[place].Label, verdict); verdict.Malicious || !onlyMalicious {
				rows = append(rows, render.NewFlowVerdict(&set.Flows[place], verdict, names[i]))
			}
		}
	}
	if outcome.Counts != (intrusion.Counts{}) {
		a.note("Against the flows' own labels: accuracy %.4f, F1 %.4f; missed %d of %d malicious, flagged %d of %d benign.",
			outcome.Accuracy(), outcome.Quality().F1, outcome.Missed, outcome.Malicious, outcome.FalseAlarms, outcome.Benign)
	}
	return rows
}
