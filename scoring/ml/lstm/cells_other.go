//go:build !amd64 || purego

package lstm

import "malrisk/scoring/ml/nn"

func (*layer) advanceFused(*tape, step, nn.Matrix, state) (done int) { return 0 }

func cellsForward(b *block)  { forwardPortable(b) }
func cellsBackward(b *block) { backwardPortable(b) }
