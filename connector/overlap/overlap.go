// Package overlap keeps the cluster and all cores busy at the same time, with results in order.
package overlap

import (
	"cmp"
	"context"

	"malrisk/scoring/ml/parallel"
)

// Pipe calls consume with each item that produce emits, in order, while produce goes on to the next
// on a goroutine of its own. It returns when both have ended. An error from consume stops produce,
// and is the one returned; what produce emitted before it failed is still consumed.
func Pipe[T any](ctx context.Context, produce func(ctx context.Context, emit func(T) error) error, consume func(T) error) error {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	items := make(chan T)
	var produced, consumed error
	go func() {
		defer close(items)
		produced = produce(ctx, func(item T) error {
			select {
			case items <- item:
				return nil
			case <-ctx.Done():
				return context.Cause(ctx)
			}
		})
	}()
	for item := range items {
		if consumed == nil {
			consumed = consume(item)
		}
		if consumed != nil {
			stop()
		}
	}
	return cmp.Or(consumed, produced)
}

// Each calls do(0) to do(n-1) on all cores. The error is that of the lowest number that had one.
func Each(n int, do func(i int) error) error {
	failures := make([]error, n)
	parallel.For(n, func(i int) { failures[i] = do(i) })
	return cmp.Or(failures...)
}

// Map is Each with a result for each item.
func Map[In, Out any](items []In, f func(In) (Out, error)) ([]Out, error) {
	results := make([]Out, len(items))
	return results, Each(len(items), func(i int) (err error) {
		results[i], err = f(items[i])
		return err
	})
}
