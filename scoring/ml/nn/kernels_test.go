package nn

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
)

var approximately = cmpopts.EquateApprox(1e-4, 1e-4)

// inner returns a random view with a margin on every side, so that stray reads and writes show.
func inner(rows, cols int, random *rand.Rand) Matrix {
	return NewParam(rows+2, cols+3, 1, random).View(1, 1, rows, cols)
}

func TestProductsMatchGonum(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for trial := range 150 {
		m, n, k, form := 1+random.IntN(20), 1+random.IntN(40), 1+random.IntN(300), Form(trial%3)
		a, b, got := inner(m, k, random), inner(k, n, random), inner(m, n, random)
		switch form {
		case AtB:
			a = inner(k, m, random)
		case ABt:
			b = inner(n, k, random)
		}
		want := Matrix{m, n, got.Stride, slices.Clone(got.Data)}
		MulAdd(got, form, a, b)
		portable.mulAdd(want, form, a, b)
		if diff := cmp.Diff(want, got, approximately); diff != "" {
			t.Fatalf("%d×%d×%d, form %d: %s", m, k, n, form, diff)
		}
	}
}

func TestVectorKernelsMatchThePortableOnes(t *testing.T) {
	run := func(set kernelSet, n int) []any {
		m, from := inner(4, n, rand.New(rand.NewPCG(2, 2))), make([]int32, n)
		set.addScaled(m.Row(0), 0.3, m.Row(1))
		set.keepMax(m.Row(2), from, m.Row(0), 7)
		clear(m.Row(3))
		set.adam(m.Row(0), m.Row(1), m.Row(2), m.Row(3), &adamStep{0.1, 0.2, 0.3, 0.4, 0.5})
		return []any{m, from}
	}
	for n := range 75 {
		if diff := cmp.Diff(run(portable, n), run(kernels, n), approximately); diff != "" {
			t.Fatalf("length %d: %s", n, diff)
		}
	}
}

func BenchmarkMulAdd(b *testing.B) {
	random := rand.New(rand.NewPCG(1, 1))
	x, y, c := inner(96, 128, random), inner(128, 256, random), NewMatrix(96, 256)
	for name, set := range map[string]kernelSet{"fastest": kernels, "gonum": portable} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				set.mulAdd(c, AB, x, y)
			}
			b.ReportMetric(2*96*128*256*float64(b.N)/float64(b.Elapsed().Nanoseconds()), "GFLOPS")
		})
	}
}
