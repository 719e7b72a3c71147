package nn

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"

	"malrisk/scoring/ml/packed"
)

// Param is a matrix of learnt weights. Grad is allocated for training only.
type Param struct {
	Matrix
	Grad Matrix
}

// NewParam draws weights evenly from -spread to spread.
func NewParam(rows, cols int, spread float64, random *rand.Rand) Param {
	p := Param{Matrix: NewMatrix(rows, cols)}
	for i := range p.Data {
		p.Data[i] = float32(spread) * (2*random.Float32() - 1)
	}
	return p
}

// Is reports whether the parameter has this shape. A model that was loaded must check each of its own.
func (p *Param) Is(rows, cols int) bool {
	return rows > 0 && cols > 0 && p.Rows == rows && p.Cols == cols
}

type storedParam struct {
	Cols    int           `json:"columns"`
	Weights packed.Floats `json:"weights"`
}

// MarshalJSON stores the weights without their gradient.
func (p Param) MarshalJSON() ([]byte, error) { return json.Marshal(storedParam{p.Cols, p.Data}) }

// UnmarshalJSON refuses weights that fill no whole matrix.
func (p *Param) UnmarshalJSON(text []byte) error {
	var stored storedParam
	if err := json.Unmarshal(text, &stored); err != nil {
		return err
	}
	if stored.Cols <= 0 || len(stored.Weights)%stored.Cols != 0 {
		return fmt.Errorf("%d stored weights don't make rows of %d", len(stored.Weights), stored.Cols)
	}
	*p = Param{Matrix: Matrix{len(stored.Weights) / stored.Cols, stored.Cols, stored.Cols, stored.Weights}}
	return nil
}
