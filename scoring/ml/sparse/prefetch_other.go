//go:build !amd64 || purego

package sparse

// Prefetch is only a hint, and does nothing here.
func (r *Row) Prefetch() {}
