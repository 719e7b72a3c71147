//go:build !amd64 || purego

package lstm

func cellsForward(b *block)  { forwardPortable(b) }
func cellsBackward(b *block) { backwardPortable(b) }
