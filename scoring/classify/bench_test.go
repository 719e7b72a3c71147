//go:build unix

package classify_test

import (
	"encoding/json"
	"flag"
	"os"
	"path/filepath"
	"syscall"
	"testing"

	"malrisk/scoring/classify"
	"malrisk/scoring/ml/folds"
	"malrisk/scoring/ml/metrics"
	"malrisk/scoring/ml/packed"
	"malrisk/scoring/ml/sparse"
)

var (
	work     = flag.String("split", "", "folder with train.ndjson and test.ndjson, for BenchmarkFit")
	shuffles = flag.Int("shuffles", 5, "how often BenchmarkAccuracy deals the folds")
)

// BenchmarkAccuracy reports accuracy in plain 5-fold validation, averaged over the shuffles.
func BenchmarkAccuracy(b *testing.B) {
	for _, features := range []string{"selected", "all"} {
		for _, set := range []string{"malapi", "malbehavd", "malgan", "mlran-type", "mlran-family"} {
			b.Run(features+"/"+set, func(b *testing.B) {
				examples := traces(b, set)
				for b.Loop() {
					reportAccuracy(b, examples, features == "all")
				}
			})
		}
	}
}

func reportAccuracy(b *testing.B, examples []classify.Example, allFeatures bool) {
	shuffles := *shuffles
	means := map[string]float64{}
	for shuffle := range uint64(shuffles) {
		split := plainFolds(examples, shuffle)
		for _, fold := range split {
			test := folds.Pick(examples, fold.Test)
			guesses, kept := classify.GuessWithEach(folds.Pick(examples, fold.Train), test, allFeatures)
			means["kept"] += kept / float64(shuffles*len(split))
			for c, name := range classify.Classifiers()[:len(guesses[0])] {
				for i := range test {
					if guesses[i][c] == test[i].Label {
						means[name] += 1 / float64(shuffles*len(examples))
					}
				}
			}
		}
	}
	for name, mean := range means {
		b.ReportMetric(mean, name)
	}
}

// BenchmarkFit times each classifier for scripts/bench/classify_speed.py, and leaves it the same input.
func BenchmarkFit(b *testing.B) {
	if *work == "" {
		b.Skip("run by scripts/bench/classify_speed.py")
	}
	train, test := read(b, filepath.Join(*work, "train.ndjson"), ownLabel), read(b, filepath.Join(*work, "test.ndjson"), ownLabel)
	for _, name := range []string{"forest", "svm", "mlp", "cnn"} {
		b.Run(name, func(b *testing.B) {
			task := classify.NewTask(name, train, test)
			var scores func(sparse.Row) []float32
			start := processorSeconds(b)
			for b.Loop() {
				scores = task.Fit()
			}
			b.ReportMetric((processorSeconds(b)-start)/float64(b.N), "cpu-s")
			confusion := metrics.NewConfusion(task.Train.Classes)
			for i, row := range task.Test.Rows {
				confusion.Add(task.Test.Labels[i], metrics.Best(scores(row)))
			}
			b.ReportMetric(confusion.Accuracy(), "accuracy")
			text, _ := json.Marshal(map[string]any{"train": flatten(task.Train), "test": flatten(task.Test), "settings": task.Settings})
			if err := os.WriteFile(filepath.Join(*work, name+".json"), text, 0o600); err != nil {
				b.Fatal(err)
			}
		})
	}
}

func processorSeconds(b *testing.B) float64 {
	var usage syscall.Rusage
	if err := syscall.Getrusage(syscall.RUSAGE_SELF, &usage); err != nil {
		b.Fatal(err)
	}
	return float64(usage.Utime.Nano()+usage.Stime.Nano()) / 1e9
}

func flatten(set sparse.Set) map[string]any {
	starts, index, value := []int{0}, packed.Words[uint32]{}, packed.Floats{}
	for _, row := range set.Rows {
		for _, column := range row.Index {
			index = append(index, uint32(column))
		}
		starts, value = append(starts, len(index)), append(value, row.Value...)
	}
	return map[string]any{"starts": starts, "index": index, "value": value, "labels": set.Labels, "columns": set.Columns}
}
