// Package sparse holds vectors that are mostly zero, and labelled sets of them.
package sparse

import "math"

// Row is a vector's non-zero entries.
type Row struct {
	Index []int32
	Value []float32
}

// WithCapacity returns an empty row with room for n entries.
func WithCapacity(n int) Row { return Row{make([]int32, 0, n), make([]float32, 0, n)} }

// Add appends an entry.
func (r *Row) Add(index int32, value float32) {
	r.Index = append(r.Index, index)
	r.Value = append(r.Value, value)
}

// Prefetch starts loading the row into the cache.
func (r *Row) Prefetch() {
	Prefetch(r.Index)
	Prefetch(r.Value)
}

// Dense writes the row out in full.
func (r Row) Dense(columns int) []float32 {
	dense := make([]float32, columns)
	for i, index := range r.Index {
		dense[index] = r.Value[i]
	}
	return dense
}

// Dot returns the product with a dense vector.
func (r Row) Dot(dense []float32) float32 {
	// Four sums, so that no addition waits for the one before it.
	var a, b, c, d float32
	index, value := r.Index, r.Value
	for ; len(index) >= 4 && len(value) >= 4; index, value = index[4:], value[4:] {
		a += value[0] * dense[index[0]]
		b += value[1] * dense[index[1]]
		c += value[2] * dense[index[2]]
		d += value[3] * dense[index[3]]
	}
	for i, at := range index {
		a += value[i] * dense[at]
	}
	return a + b + c + d
}

// AddTo adds scale times the row to a dense vector.
func (r Row) AddTo(dense []float32, scale float32) {
	value := r.Value[:len(r.Index)]
	for i, at := range r.Index {
		dense[at] += scale * value[i]
	}
}

// Square returns the squared length.
func (r Row) Square() (sum float32) {
	for _, value := range r.Value {
		sum += value * value
	}
	return sum
}

// WithLength returns the row scaled to a length. It shares the indices.
func (r Row) WithLength(length float64) Row {
	scaled := Row{r.Index, make([]float32, len(r.Value))}
	scale := float32(length / math.Sqrt(float64(r.Square())))
	for i, value := range r.Value {
		scaled.Value[i] = scale * value
	}
	return scaled
}

// Set is labelled training data. Indices are below Columns and labels below Classes.
type Set struct {
	Rows             []Row
	Labels           []int
	Columns, Classes int
}
