package parallel

import "testing"

func TestForRunsEachTaskOnce(t *testing.T) {
	for _, n := range []int{0, 1, 1000} {
		runs := make([]int, n)
		For(n, func(i int) { runs[i]++ })
		for i, twice := range Map(runs, func(count int) int { return 2 * count }) {
			if twice != 2 {
				t.Fatalf("task %d of %d ran %d times", i, n, twice/2)
			}
		}
	}
}
