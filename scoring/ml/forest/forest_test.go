package forest

import (
	"bytes"
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"testing"

	"malrisk/scoring/ml/metrics"
	"malrisk/scoring/ml/sparse"
)

const width = 6

// quadrants has three classes that only columns 1 and 4 together tell apart.
func quadrants(rows int, seed uint64) (values []float32, labels []int) {
	random := rand.New(rand.NewPCG(seed, 0))
	for range rows {
		for range width {
			values = append(values, float32(random.NormFloat64()))
		}
		row, label := values[len(values)-width:], 0
		if row[1] > 0.3 {
			label++
		}
		if row[4] > -0.3 {
			label++
		}
		labels = append(labels, label)
	}
	return values, labels
}

func train(config Config) (*Forest, []float64) {
	values, labels := quadrants(1500, 1)
	return Train(Dense(values, labels, 3), config)
}

func accuracy(f *Forest) float64 {
	values, labels := quadrants(500, 2)
	confusion := metrics.NewConfusion(3)
	for i, label := range labels {
		confusion.Add(label, metrics.Best(f.Predict(values[i*width:][:width])))
	}
	return confusion.Accuracy()
}

func stored(f *Forest) []byte {
	text, _ := f.MarshalText()
	return text
}

func TestLearnsAndRanksColumns(t *testing.T) {
	f, importance := train(Config{Trees: 30})
	if got := accuracy(f); got < 0.98 {
		t.Errorf("accuracy %v", got)
	}
	if importance[1]+importance[4] < 0.9 {
		t.Errorf("importance %v", importance)
	}
}

func TestLimits(t *testing.T) {
	f, importance := train(Config{Trees: 5, MaxLeaves: 7, Draws: 400, Columns: []int{0, 1}})
	if len(f.trees[0]) != 13 || importance[4] != 0 {
		t.Errorf("%d nodes, importance %v", len(f.trees[0]), importance)
	}
}

func TestSparseRowsAndOddValues(t *testing.T) {
	odd := []float32{float32(math.NaN()), -2, 0, 1e-30, float32(math.Inf(1))}
	set := sparse.Set{Columns: 3, Classes: len(odd)}
	for i := range 200 {
		set.Rows = append(set.Rows, sparse.Row{Index: []int32{2}, Value: []float32{odd[i%len(odd)]}})
		set.Labels = append(set.Labels, i%len(odd))
	}
	f, _ := Train(Sparse(set), Config{Trees: 5})
	for class, value := range odd {
		if votes := f.Predict([]float32{0, 0, value}); metrics.Best(votes) != class {
			t.Errorf("%v gets the votes %v", value, votes)
		}
	}
}

func TestRowSetsChangeNoTree(t *testing.T) {
	values, labels := quadrants(1500, 1)
	for i := range values {
		values[i] = max(0, values[i]-0.8)
	}
	table := Dense(values, labels, 3)
	with, _ := Train(table, Config{Trees: 5, Rounds: 3})
	for c := range table.columns {
		if table.columns[c].raised == nil {
			t.Fatalf("column %d is not sparse", c)
		}
		table.columns[c].raised = nil
	}
	if without, _ := Train(table, Config{Trees: 5, Rounds: 3}); !bytes.Equal(stored(with), stored(without)) {
		t.Error("the forests differ")
	}
}

func TestSameOnAnyNumberOfCores(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	one, oneImportance := train(Config{Trees: 20})
	runtime.GOMAXPROCS(5)
	five, fiveImportance := train(Config{Trees: 20})
	if !bytes.Equal(stored(one), stored(five)) || !slices.Equal(oneImportance, fiveImportance) {
		t.Error("the forests differ")
	}
}

func TestStorage(t *testing.T) {
	f, _ := train(Config{Trees: 3, MaxLeaves: 12})
	text := stored(f)
	var loaded Forest
	if err := loaded.UnmarshalText(text); err != nil || accuracy(&loaded) != accuracy(f) || !bytes.Equal(stored(&loaded), text) {
		t.Fatalf("the loaded forest differs (%v)", err)
	}
	for i := range text {
		if loaded.UnmarshalText(text[:i]) == nil {
			t.Fatalf("accepted the first %d bytes", i)
		}
		damaged := slices.Clone(text)
		damaged[i] = 'f'
		if loaded.UnmarshalText(damaged) == nil && loaded.columns == width {
			loaded.Predict(make([]float32, width)) // must not panic
		}
	}
}

func BenchmarkMillionDenseRows(b *testing.B) {
	values, labels := quadrants(1_000_000, 1)
	for b.Loop() {
		Train(Dense(values, labels, 3), Config{Trees: 20})
	}
}

func TestSharesOfManyRowsAreThoseOfEach(t *testing.T) {
	f, _ := train(Config{Trees: 7})
	values, labels := quadrants(300, 2)
	shares := f.Shares(values, 1)
	for i := range labels {
		if want := float32(f.Predict(values[i*width:][:width])[1]); shares[i] != want {
			t.Fatalf("row %d has %v, want %v", i, shares[i], want)
		}
	}
}
