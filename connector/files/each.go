package files

import (
	"cmp"
	"context"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"
)

// Each calls read for every file, one on each core, with the file's place in the list. The
// largest start first, so that no core is left to finish one alone.
func Each(ctx context.Context, found []File, read func(place int, file File)) error {
	places := make([]int, len(found))
	for i := range places {
		places[i] = i
	}
	slices.SortStableFunc(places, func(a, b int) int { return cmp.Compare(found[b].Size, found[a].Size) })
	var readers errgroup.Group
	readers.SetLimit(runtime.GOMAXPROCS(0))
	for _, place := range places {
		readers.Go(func() error {
			if ctx.Err() == nil {
				read(place, found[place])
			}
			return ctx.Err()
		})
	}
	return readers.Wait()
}
