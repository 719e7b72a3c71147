// Package overlap keeps the cluster and the connector busy at the same time.
package overlap

import (
	"cmp"
	"context"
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
