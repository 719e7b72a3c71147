//go:build !purego

package sparse

import "unsafe"

// Prefetch starts loading values into the cache, for a loop that visits rows in random order.
func Prefetch[T int32 | uint32 | float32](values []T) {
	prefetch(unsafe.Pointer(unsafe.SliceData(values)), len(values))
}

//go:noescape
func prefetch(words unsafe.Pointer, n int)
