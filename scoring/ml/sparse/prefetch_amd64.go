//go:build !purego

package sparse

// Prefetch starts loading the row into the cache, for a loop that visits rows in random order.
func (r *Row) Prefetch() { prefetch(r.Index, r.Value) }

//go:noescape
func prefetch(index []int32, value []float32)
