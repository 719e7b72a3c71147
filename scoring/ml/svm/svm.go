// Package svm is a linear support vector machine with squared hinge loss, one class against the rest.
// It is trained by dual coordinate descent with shrinking (Hsieh et al., 2008).
package svm

import (
	"math"
	"math/rand/v2"
	"slices"

	"malrisk/scoring/ml/packed"
	"malrisk/scoring/ml/parallel"
	"malrisk/scoring/ml/sparse"
)

const (
	// tolerance is the spread of projected gradients at which descent stops.
	tolerance = 0.3
	maxPasses = 200
	// ridge is 1/2C, for the usual cost C of 1.
	ridge = 0.5
)

// SVM is a trained model. It is safe for concurrent use.
type SVM struct {
	// Planes has each class's weights and then its bias. Two classes need the first's plane only.
	Planes []packed.Floats `json:"planes"`
}

// Train fits a machine to rows of about unit length.
func Train(set sparse.Set, seed uint64) *SVM {
	squares := make([]float32, len(set.Rows))
	for i, row := range set.Rows {
		squares[i] = row.Square()
	}
	model := &SVM{make([]packed.Floats, planeCount(set.Classes))}
	parallel.For(len(model.Planes), func(class int) {
		s := solver{
			set: set, class: class, squares: squares,
			alpha: make([]float32, len(set.Rows)), plane: make([]float32, set.Columns+1),
		}
		s.solve(rand.New(rand.NewPCG(seed, uint64(class))))
		model.Planes[class] = s.plane
	})
	return model
}

func planeCount(classes int) int {
	if classes == 2 {
		return 1
	}
	return classes
}

// Is reports whether the model is whole and has this shape.
func (s *SVM) Is(columns, classes int) bool {
	return len(s.Planes) == planeCount(classes) &&
		!slices.ContainsFunc(s.Planes, func(plane packed.Floats) bool { return len(plane) != columns+1 })
}

// Scores returns each class's margin.
func (s *SVM) Scores(row sparse.Row) []float32 {
	scores := make([]float32, len(s.Planes), len(s.Planes)+1)
	for class, plane := range s.Planes {
		scores[class] = margin(plane, row)
	}
	if len(scores) == 1 {
		return append(scores, -scores[0])
	}
	return scores
}

func margin(plane []float32, row sparse.Row) float32 { return row.Dot(plane) + plane[len(plane)-1] }

// A solver separates one class from the rest.
type solver struct {
	set                   sparse.Set
	class                 int
	squares, alpha, plane []float32
}

func (s *solver) solve(random *rand.Rand) {
	const never = math.MaxFloat32
	all := random.Perm(len(s.alpha))
	active, shrinkAbove := all, float32(never)
	for range maxPasses {
		random.Shuffle(len(active), func(i, j int) { active[i], active[j] = active[j], active[i] })
		whole := len(active) == len(all)
		var low, high float32
		active, low, high = s.pass(active, shrinkAbove)
		switch {
		case high-low > tolerance:
			shrinkAbove = high
		case whole:
			return
		default:
			active, shrinkAbove = all, never
		}
	}
}

// pass updates each active row once, and returns the range of the projected gradients. Rows well
// beyond the margin are moved out of the active ones.
func (s *solver) pass(active []int, shrinkAbove float32) (kept []int, low, high float32) {
	for at := 0; at < len(active); {
		i, sign := active[at], float32(-1)
		if s.set.Labels[i] == s.class {
			sign = 1
		}
		gradient := sign*margin(s.plane, s.set.Rows[i]) - 1 + ridge*s.alpha[i]
		if s.alpha[i] == 0 && gradient > shrinkAbove {
			last := len(active) - 1
			active[at], active[last], active = active[last], i, active[:last]
			continue
		}
		if s.alpha[i] > 0 || gradient < 0 {
			low, high = min(low, gradient), max(high, gradient)
			s.descend(i, sign, gradient)
		}
		at++
	}
	return active, low, high
}

func (s *solver) descend(i int, sign, gradient float32) {
	alpha := max(0, s.alpha[i]-gradient/(s.squares[i]+1+ridge))
	step := sign * (alpha - s.alpha[i])
	s.set.Rows[i].AddTo(s.plane, step)
	s.plane[len(s.plane)-1] += step
	s.alpha[i] = alpha
}
