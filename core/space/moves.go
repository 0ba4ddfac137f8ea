package space

import (
	"math/rand/v2"
	"slices"
)

// Sample draws a point without parts. Every length is equally likely.
func (s *Space) Sample(rng *rand.Rand) Point {
	if s.MaxLength == 0 {
		return s.SampleLength(rng, 0)
	}
	return s.SampleLength(rng, rng.IntN(s.MaxLength+1))
}

// SampleLength draws a point whose sequence has the given length.
func (s *Space) SampleLength(rng *rand.Rand, length int) Point {
	p := s.Grid.Point(s.Grid.Sample(rng))
	for range min(length, s.MaxLength) {
		p.Sequence = append(p.Sequence, s.DrawPhase(rng))
	}
	return p
}

// DrawablePhases returns the names of those that are about no one part.
func (s *Space) DrawablePhases() []string { return slices.Clone(s.drawable) }

// DrawPhase returns a phase at random, of a space that has some.
func (s *Space) DrawPhase(rng *rand.Rand) string { return s.drawable[rng.IntN(len(s.drawable))] }

// Mutate returns p with each phase of its sequence drawn again, and each
// parameter moved by one of its [Grid.Steps], with the given probability.
func (s *Space) Mutate(rng *rand.Rand, p Point, rate float64) Point {
	p = p.Clone()
	for i := range p.Sequence {
		if rng.Float64() < rate {
			p.Sequence[i] = s.DrawPhase(rng)
		}
	}
	at := s.Grid.Indices(p)
	for k := range at {
		if rng.Float64() >= rate || s.Params[k].Len() == 1 || !s.Grid.Active(at, k) {
			continue
		}
		steps := s.Grid.Steps(k, at[k])
		if moved, ok := s.Grid.Move(at, k, steps[rng.IntN(len(steps))]); ok {
			at = moved
		}
	}
	p.Params = s.Grid.Point(at).Params
	return p
}

// Cross returns a point with the first half of a's sequence and the second half
// of b's, and with each parameter from either, or the nearest valid one.
func (s *Space) Cross(rng *rand.Rand, a, b Point) Point {
	child := a.Clone()
	child.Sequence = append(child.Sequence[:len(a.Sequence)/2], b.Sequence[len(b.Sequence)/2:]...)
	at := s.Grid.Indices(a)
	for k, i := range s.Grid.Indices(b) {
		_, isInA := a.Params[s.Params[k].Name]
		_, isInB := b.Params[s.Params[k].Name]
		if rng.IntN(2) == 0 && isInB || !isInA {
			at[k] = i
		}
	}
	child.Params = s.Grid.Point(s.Grid.Nearest(at)).Params
	return child
}
