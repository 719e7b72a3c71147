//go:build !purego

package lstm

import "golang.org/x/sys/cpu"

const lanes = 8

func (b *block) fitsVectors() bool { return cpu.X86.HasAVX2 && cpu.X86.HasFMA && b.width%lanes == 0 }

func cellsForward(b *block) {
	if b.fitsVectors() {
		forwardAVX(b, &constants)
	} else {
		forwardPortable(b)
	}
}

func cellsBackward(b *block) {
	if b.fitsVectors() {
		backwardAVX(b, &constants)
	} else {
		backwardPortable(b)
	}
}

type vectorConstants [10][lanes]float32

// The vector tanh is the [7/6] Padé approximant, from Lambert's continued fraction. It is within
// 1e-4 of tanh and, with its argument held to ±4.9, never reaches ±1.
var constants = func() (vectors vectorConstants) {
	for i, value := range [...]float32{1, 0.5, 4.9, -4.9, 378, 17325, 135135, 28, 3150, 62370} {
		for lane := range lanes {
			vectors[i][lane] = value
		}
	}
	return vectors
}()

//go:noescape
func forwardAVX(b *block, constants *vectorConstants)

//go:noescape
func backwardAVX(b *block, constants *vectorConstants)
