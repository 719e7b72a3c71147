package selection

import (
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"malrisk/scoring/ml/folds"
	"malrisk/scoring/ml/forest"
	"malrisk/scoring/ml/metrics"
	"malrisk/scoring/ml/parallel"
	"malrisk/scoring/ml/sparse"
	"malrisk/scoring/ml/svm"
)

const (
	// tolerance is how far an accuracy may fall, beyond two standard errors of the fall.
	tolerance = 0.006
	// A small forest is enough to rank columns.
	trees, draws = 64, 5000
)

// A trial validates choices of columns.
type trial struct {
	set   sparse.Set
	table *forest.Table
	split []folds.Fold
	seed  uint64
}

// An outcome has one step's result in each fold.
type outcome []foldOutcome

type foldOutcome struct {
	columns    []int
	importance []float64
	// hits has 1 or 0 for each test row, by judge.
	hits [judges][]float64
}

const (
	byForest = iota
	bySVM
	judges
)

func (t trial) run(columns [][]int) outcome {
	result := make(outcome, len(t.split))
	parallel.For(len(t.split), func(f int) { result[f] = t.runFold(t.split[f], columns[f]) })
	return result
}

func (t trial) runFold(fold folds.Fold, columns []int) foldOutcome {
	voters, importance := forest.Train(t.table, forest.Config{Trees: trees, Draws: draws, Rows: fold.Train, Columns: columns, Seed: t.seed})
	rows := t.unitRows(columns)
	planes := svm.Train(sparse.Set{
		Rows: folds.Pick(rows, fold.Train), Labels: folds.Pick(t.set.Labels, fold.Train), Columns: t.set.Columns, Classes: t.set.Classes,
	}, t.seed)
	return foldOutcome{columns, importance, [judges][]float64{
		byForest: t.hits(fold, func(row int) int { return metrics.Best(voters.PredictSparse(t.set.Rows[row])) }),
		bySVM:    t.hits(fold, func(row int) int { return metrics.Best(planes.Scores(rows[row])) }),
	}}
}

// unitRows returns the rows with the given columns only, scaled to length one.
func (t trial) unitRows(columns []int) []sparse.Row {
	wanted := make([]bool, t.set.Columns)
	for _, column := range columns {
		wanted[column] = true
	}
	return parallel.Map(t.set.Rows, func(row sparse.Row) sparse.Row {
		kept := sparse.WithCapacity(len(row.Index))
		for i, column := range row.Index {
			if wanted[column] {
				kept.Add(column, row.Value[i])
			}
		}
		return kept.WithLength(1)
	})
}

func (t trial) hits(fold folds.Fold, guess func(row int) int) []float64 {
	return parallel.Map(fold.Test, func(row int) float64 {
		if guess(row) == t.set.Labels[row] {
			return 1
		}
		return 0
	})
}

func (o outcome) features() int { return len(o[0].columns) }

func (o outcome) hits(judge int) (hits []float64) {
	for _, fold := range o {
		hits = append(hits, fold.hits[judge]...)
	}
	return hits
}

func (o outcome) step() Step {
	return Step{o.features(), stat.Mean(o.hits(byForest), nil), stat.Mean(o.hits(bySVM), nil)}
}

func (o outcome) worseThan(other outcome) bool {
	for judge := range judges {
		falls := other.hits(judge)
		floats.Sub(falls, o.hits(judge))
		if mean, deviation := stat.PopMeanStdDev(falls, nil); mean > tolerance+2*deviation/math.Sqrt(float64(len(falls))) {
			return true
		}
	}
	return false
}
