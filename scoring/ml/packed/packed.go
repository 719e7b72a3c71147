// Package packed stores weights in JSON exactly, at under half the size of decimal numbers.
package packed

import (
	"encoding/base64"
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"slices"
)

// maxMagnitude is beyond any trained weight, and low enough that a few layers can't overflow.
const maxMagnitude = 1e6

var errDamaged = errors.New("the stored weights are damaged")

// Floats is written as base64 of its little-endian bytes.
type Floats []float32

// MarshalText implements encoding.TextMarshaler.
func (f Floats) MarshalText() ([]byte, error) {
	data, err := binary.Append(nil, binary.LittleEndian, []float32(f))
	return base64.StdEncoding.AppendEncode(nil, data), err
}

// UnmarshalText refuses values that no training produces, NaN among them.
func (f *Floats) UnmarshalText(text []byte) error {
	data, err := base64.StdEncoding.AppendDecode(nil, text)
	if err != nil {
		return fmt.Errorf("%w: %w", errDamaged, err)
	}
	values := make([]float32, len(data)/4)
	read, err := binary.Decode(data, binary.LittleEndian, values)
	if err != nil || read != len(data) || slices.ContainsFunc(values, implausible) {
		return errDamaged
	}
	*f = values
	return nil
}

func implausible(value float32) bool { return !(math.Abs(float64(value)) <= maxMagnitude) }
