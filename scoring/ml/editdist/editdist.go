// Package editdist measures the weighted edit distance between sequences of symbols.
package editdist

import "slices"

// Costs prices the edits. Inserting or deleting a symbol costs its weight times the operation's
// factor; substituting one symbol for another costs their mean weight times Substitute. With all
// ones this is Levenshtein's distance. Nothing may be negative.
type Costs struct {
	Insert, Delete, Substitute float64
	// Weights is indexed by symbol. Whole numbers keep sums exact, whatever their order.
	Weights []int32
}

// Sequence is a list of symbols with their total weight.
type Sequence struct {
	Symbols []int32
	weight  int64
}

// Sequence prepares symbols, each of which must index Weights, for measuring.
func (c Costs) Sequence(symbols []int32) Sequence {
	sequence := Sequence{Symbols: symbols}
	for _, symbol := range symbols {
		sequence.weight += int64(c.Weights[symbol])
	}
	return sequence
}

// Ruler measures from one source sequence to many targets. It is not safe for concurrent use.
type Ruler struct {
	costs  Costs
	source Sequence
	// places has each symbol's position in the source, counted from 1, or 0.
	places []int32
	// weights has the weight at each such position.
	weights []int32
	// sparse says that the distance follows from the heaviest common subsequence of a source
	// without repeats, which takes about linear time where the full table takes quadratic.
	sparse  bool
	matches []int32
	stairs  staircase
	row     []float64
}

// NewRuler returns a ruler whose source is empty.
func NewRuler(costs Costs) *Ruler {
	ruler := &Ruler{costs: costs, places: make([]int32, len(costs.Weights))}
	ruler.From(Sequence{})
	return ruler
}

// From sets the source.
func (r *Ruler) From(source Sequence) {
	for _, symbol := range r.source.Symbols {
		r.places[symbol] = 0
	}
	r.source, r.weights = source, append(r.weights[:0], 0)
	r.sparse = r.costs.Substitute >= 2*max(r.costs.Insert, r.costs.Delete)
	for i, symbol := range source.Symbols {
		r.sparse = r.sparse && r.places[symbol] == 0
		r.places[symbol] = int32(i + 1)
		r.weights = append(r.weights, r.costs.Weights[symbol])
	}
}

// Distance is the least cost of edits that turn the source into target.
func (r *Ruler) Distance(target Sequence) float64 {
	if !r.sparse {
		return r.table(target.Symbols)
	}
	r.match(target.Symbols)
	return r.keeping(r.stairs.heaviest(r.matches, r.weights), target)
}

// Relative is the distance as a share, 0 to 1, of the cost of deleting the source and inserting
// target, or limit if that is less. A low limit saves most of the work.
func (r *Ruler) Relative(target Sequence, limit float64) float64 {
	worst := r.keeping(0, target)
	switch {
	case worst == 0:
		return 0
	case !r.sparse:
		return min(limit, r.table(target.Symbols)/worst)
	case r.keeping(min(r.source.weight, target.weight), target) > limit*worst,
		r.keeping(r.match(target.Symbols), target) > limit*worst:
		return limit
	}
	return min(limit, r.keeping(r.stairs.heaviest(r.matches, r.weights), target)/worst)
}

// keeping is the cost of deleting and inserting all but a common subsequence of the given weight.
func (r *Ruler) keeping(common int64, target Sequence) float64 {
	return r.costs.Delete*float64(r.source.weight-common) + r.costs.Insert*float64(target.weight-common)
}

// match lists the source positions of the target's symbols, and returns their total weight.
func (r *Ruler) match(target []int32) (weight int64) {
	matches := slices.Grow(r.matches[:0], len(target))[:len(target)]
	places, weights, count := r.places, r.weights, 0
	for _, symbol := range target {
		// Whether a symbol matches is unpredictable, so this does not branch on it.
		place := places[symbol]
		matches[count] = place
		count += int(uint32(-place) >> 31)
		weight += int64(weights[place])
	}
	r.matches = matches[:count]
	return weight
}

// table is Wagner and Fischer's algorithm, one row at a time.
func (r *Ruler) table(target []int32) float64 {
	costs, source := r.costs, r.source.Symbols
	row := append(r.row[:0], 0)
	for i, weight := range r.weights[1:] {
		row = append(row, row[i]+costs.Delete*float64(weight))
	}
	for _, added := range target {
		weight := float64(costs.Weights[added])
		diagonal := row[0]
		row[0] += costs.Insert * weight
		for i, removed := range source {
			other := float64(r.weights[i+1])
			if added != removed {
				diagonal += costs.Substitute * (weight + other) / 2
			}
			diagonal, row[i+1] = row[i+1], min(diagonal, row[i+1]+costs.Insert*weight, row[i]+costs.Delete*other)
		}
	}
	r.row = row
	return row[len(source)]
}
