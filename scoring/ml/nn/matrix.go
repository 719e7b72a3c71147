// Package nn has the parts of small neural networks in float32, and two classifiers made of them.
// Results depend on the seed, never on the number of cores. Processors with and without fused
// multiply-add round differently.
package nn

import (
	"slices"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/blas32"
)

// Matrix is row-major: row i starts at Data[i*Stride]. Copies and views share the data.
type Matrix struct {
	Rows, Cols, Stride int
	Data               []float32
}

// NewMatrix returns a matrix of zeros.
func NewMatrix(rows, cols int) Matrix {
	return Matrix{rows, cols, cols, make([]float32, rows*cols)}
}

// Resize gives m a new shape and no particular values, reusing its memory. It must not be a view.
func (m *Matrix) Resize(rows, cols int) {
	*m = Matrix{rows, cols, cols, slices.Grow(m.Data[:0], rows*cols)[:rows*cols]}
}

// Reset is Resize to a matrix of zeros.
func (m *Matrix) Reset(rows, cols int) {
	m.Resize(rows, cols)
	clear(m.Data)
}

// SetTransposed resizes m to hold another matrix with rows and columns exchanged.
func (m *Matrix) SetTransposed(from Matrix) {
	m.Resize(from.Cols, from.Rows)
	for i := range from.Rows {
		for j, value := range from.Row(i) {
			m.Data[j*from.Rows+i] = value
		}
	}
}

// Row returns row i.
func (m Matrix) Row(i int) []float32 { return m.Data[i*m.Stride:][:m.Cols] }

// View returns the rows×cols block whose first element is at row, col.
func (m Matrix) View(row, col, rows, cols int) Matrix {
	return Matrix{rows, cols, m.Stride, m.Data[row*m.Stride+col:]}
}

// Form says which factor of a product is transposed.
type Form int

// The forms of product that a layer needs: forwards, for its weights, and for its input.
const (
	AB  Form = iota // a·b
	AtB             // aᵀ·b
	ABt             // a·bᵀ
)

// MulAdd adds the product of a and b to c, on one core. The shapes must agree.
func MulAdd(c Matrix, form Form, a, b Matrix) {
	if a.Rows > 0 && a.Cols > 0 && c.Cols > 0 {
		kernels.mulAdd(c, form, a, b)
	}
}

// AddScaled adds scale·x to y, which is at least as long.
func AddScaled(y []float32, scale float32, x []float32) { kernels.addScaled(y[:len(x)], scale, x) }

func mulAddPortable(c Matrix, form Form, a, b Matrix) {
	transposed := func(when Form) blas.Transpose {
		if form == when {
			return blas.Trans
		}
		return blas.NoTrans
	}
	general := func(m Matrix) blas32.General {
		return blas32.General{Rows: m.Rows, Cols: m.Cols, Stride: m.Stride, Data: m.Data}
	}
	blas32.Gemm(transposed(AtB), transposed(ABt), 1, general(a), general(b), 1, general(c))
}
