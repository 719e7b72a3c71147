package intrusion

import (
	"maps"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"malrisk/scoring/ml/lstm"
	"malrisk/scoring/ml/nn"
	"malrisk/scoring/ml/packed"
	"malrisk/scoring/ml/parallel"
)

const sequenceLength = 16

var (
	// Training cuts the streams at each of these lengths, so that a flow is met among different
	// neighbours, and among few.
	trainingLengths = []int{sequenceLength, 15, 13, 11, 3}
	networkConfig   = lstm.Config{Schedule: nn.Schedule{Epochs: 6, Batch: 48, Rate: 0.01}, Hidden: 32, Embedding: 8, Unknown: 0.15}
)

// leastSteps lets a small set be gone through more often.
const leastSteps = 300

// sequenceModel is the LSTM with the way in which it is given rows.
type sequenceModel struct {
	// Inputs are the columns that are scaled by Mean and Scale.
	Inputs  []int         `json:"inputs"`
	Mean    packed.Floats `json:"mean"`
	Scale   packed.Floats `json:"scale"`
	Ports   []vocabulary  `json:"ports"`
	Network *lstm.Network `json:"network"`
}

func trainSequenceModel(t *table, inputs []int, config Config) *sequenceModel {
	m, network := newScaled(t, inputs), networkConfig
	for column, name := range t.Columns {
		if isPort(name) && !config.NoEmbeddings {
			m.Ports = append(m.Ports, newVocabulary(t, column))
		}
	}
	data := m.data(t, trainingLengths...)
	batches := (len(data.Sequences) + network.Batch - 1) / network.Batch
	network.Seed, network.Vocabularies, network.Epochs = config.Seed, m.vocabularies(), max(network.Epochs, leastSteps/batches)
	m.Network = lstm.Train(data, t.labels(), network)
	return m
}

// newScaled returns a model that can only scale its inputs, to mean 0 and deviation 1.
func newScaled(t *table, inputs []int) *sequenceModel {
	m := &sequenceModel{Inputs: inputs, Mean: make([]float32, len(inputs)), Scale: make([]float32, len(inputs))}
	parallel.For(len(inputs), func(i int) {
		values := make([]float64, len(t.flows))
		for row := range values {
			values[row] = float64(compress(t.values.Row(row)[inputs[i]]))
		}
		// The floor keeps a value that training hardly saw from swamping the others.
		const leastDeviation = 0.1
		mean, deviation := stat.PopMeanStdDev(values, nil)
		m.Mean[i], m.Scale[i] = float32(mean), float32(1/max(deviation, leastDeviation))
	})
	return m
}

// compress is log₂(1+|value|) with the value's sign, straight between powers of two: read as an
// integer, a float is its own logarithm.
func compress(value float32) float32 {
	const sign, one, mantissa = 1 << 31, 127 << 23, 1 << 23
	bits := math.Float32bits(value)
	logarithm := float32(math.Float32bits(1+math.Float32frombits(bits&^sign))-one) / mantissa
	return math.Float32frombits(math.Float32bits(logarithm) | bits&sign)
}

func (m *sequenceModel) data(t *table, lengths ...int) lstm.Data {
	data := lstm.Data{Values: nn.NewMatrix(len(t.flows), len(m.Inputs))}
	eachRow(len(t.flows), func(row int) {
		values, scaled := t.values.Row(row), data.Values.Row(row)
		for i, column := range m.Inputs {
			scaled[i] = (compress(values[column]) - m.Mean[i]) * m.Scale[i]
		}
	})
	data.Tokens = parallel.Map(m.Ports, func(v vocabulary) []int32 { return v.tokens(t) })
	for _, length := range lengths {
		data.Sequences = append(data.Sequences, t.sequences(length)...)
	}
	return data
}

func (m *sequenceModel) predict(t *table) []float32 {
	return m.Network.Predict(m.data(t, sequenceLength))
}

func (m *sequenceModel) vocabularies() (sizes []int) {
	for _, v := range m.Ports {
		sizes = append(sizes, firstOwnToken+len(v.Ports))
	}
	return sizes
}

func (m *sequenceModel) fits(columns int) bool {
	outside := func(column int) bool { return column < 0 || column >= columns }
	return len(m.Mean) == len(m.Inputs) && len(m.Scale) == len(m.Inputs) && !slices.ContainsFunc(m.Inputs, outside) &&
		!slices.ContainsFunc(m.Ports, func(v vocabulary) bool { return outside(v.Column) }) &&
		m.Network != nil && m.Network.Is(len(m.Inputs), m.vocabularies())
}

// A vocabulary gives each common port a token. The rest share one with the others in their range.
type vocabulary struct {
	Column int      `json:"column"`
	Ports  []uint16 `json:"ports"`
}

// Token 0 is the network's own. The ranges are system ports, registered ones, and those from which
// Linux and Windows pick a client's.
var rangeEnds = [...]uint16{1023, 32767, 49151, math.MaxUint16}

const firstOwnToken = 1 + len(rangeEnds)

func newVocabulary(t *table, column int) vocabulary {
	// A rarer port's vector would only memorise its few flows.
	const leastUses, rarestShare = 10, 2000
	uses := map[uint16]int{}
	for row := range t.flows {
		uses[uint16(t.values.Row(row)[column])]++
	}
	maps.DeleteFunc(uses, func(_ uint16, n int) bool { return n < max(leastUses, len(t.flows)/rarestShare) })
	return vocabulary{column, slices.Sorted(maps.Keys(uses))}
}

func (v vocabulary) tokens(t *table) []int32 {
	tokens := make([]int32, len(t.flows))
	for row := range tokens {
		port := uint16(t.values.Row(row)[v.Column])
		if place, own := slices.BinarySearch(v.Ports, port); own {
			tokens[row] = int32(firstOwnToken + place)
		} else {
			place, _ = slices.BinarySearch(rangeEnds[:], port)
			tokens[row] = int32(1 + place)
		}
	}
	return tokens
}
