//go:build !amd64 || purego

package sparse

// Prefetch does nothing here.
func Prefetch[T int32 | uint32 | float32]([]T) {}
