// Package parallel spreads independent tasks over the cores.
package parallel

import (
	"runtime"
	"sync"
	"sync/atomic"
)

// For calls task(0) to task(n-1) in no fixed order and waits for them. Tasks that write only their
// own results give the same outcome on any number of cores.
func For(n int, task func(i int)) {
	Workers(n, func() func(int) { return task })
}

// Workers is For with scratch space: each goroutine gets its task function from start.
func Workers(n int, start func() func(i int)) {
	var next atomic.Int64
	work := func() {
		task := start()
		for i := int(next.Add(1)) - 1; i < n; i = int(next.Add(1)) - 1 {
			task(i)
		}
	}
	var others sync.WaitGroup
	for range min(n, runtime.GOMAXPROCS(0)) - 1 {
		others.Go(work)
	}
	work()
	others.Wait()
}

// Map returns f of each item, in order.
func Map[In, Out any](items []In, f func(In) Out) []Out {
	results := make([]Out, len(items))
	For(len(items), func(i int) { results[i] = f(items[i]) })
	return results
}
