package intrusion

import (
	"malrisk/scoring/ml/nn"
	"malrisk/scoring/ml/packed"
	"malrisk/scoring/ml/parallel"
)

// NewRace cuts the blend's training and judging loose from reading, selection and the fallback.
func NewRace(train, test *Set) (task any, fit func(seed uint64) func() []int) {
	layout := sharedLayout([]*Set{train})
	known, unknown := newTable(layout, train).thinned(MaxTrainingFlows), newTable(layout, test).where(func(*Flow, int) bool { return true })
	r := recipe{Config: Config{Detector: Blend}, inputs: selectInputs(known, Config{})}
	m := newSequenceModel(known, r.inputs, r.Config)
	export := func(t *table, lengths ...int) map[string]any {
		data := m.data(t, lengths...)
		cells := func(m nn.Matrix) packed.Floats { return m.Data }
		return map[string]any{"values": cells(t.values), "scaled": cells(data.Values), "tokens": data.Tokens, "sequences": data.Sequences, "labels": t.labels()}
	}
	task = map[string]any{
		"train": export(known, trainingLengths...), "test": export(unknown, sequenceLength),
		"forest": forestConfig(layout, 0), "network": m.networkConfig(m.data(known, trainingLengths...), 0),
	}
	return task, func(seed uint64) func() []int {
		r.Seed = seed
		trained := r.fit(known)
		return func() []int {
			return parallel.Map(trained.predict(unknown), func(probability float32) int { return int(probability + 0.5) })
		}
	}
}
