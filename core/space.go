package core

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
)

// A Space is the set of points that a target can be built with: sequences of
// phases, values of parameters, or both.
type Space struct {
	Phases []Phase
	// MaxLength is the most phases that one sequence may hold.
	MaxLength int
	// Independent lists the pairs of phases whose order never matters.
	Independent [][2]string
	// HasParts says that points may give each part a sequence of its own.
	HasParts bool
	Params   []Param
	// Start is the point nearest to the baseline.
	Start Point
}

// A Phase is one step of a sequence.
type Phase struct {
	Name string
	// WholeOnly marks a phase that cannot run on a single part.
	WholeOnly bool
	// Part is set for a phase that decides something about that one part, such
	// as whether to inline it. There can be hundreds, so they are never drawn at
	// random: a strategy that wants them asks for them by name.
	Part string
}

// A Param is a choice among listed values.
type Param struct {
	Name   string
	Values []Value
}

// Sample draws a point without parts. Every length is equally likely.
func (s *Space) Sample(rng *rand.Rand) Point {
	length := 0
	if len(s.Phases) > 0 {
		length = rng.IntN(s.MaxLength + 1)
	}
	return s.SampleLength(rng, length)
}

// SampleLength draws a point whose sequence has the given length.
func (s *Space) SampleLength(rng *rand.Rand, length int) Point {
	p := Point{Sequence: make([]string, length), Params: make(map[string]Value, len(s.Params))}
	return s.Mutate(rng, p, 1)
}

// Mutate returns p with each phase of its sequence, and each parameter, drawn
// again with the given probability.
func (s *Space) Mutate(rng *rand.Rand, p Point, rate float64) Point {
	p = p.Clone()
	for i := range p.Sequence {
		if rng.Float64() < rate {
			p.Sequence[i] = s.drawPhase(rng)
		}
	}
	for _, param := range s.Params {
		if rng.Float64() < rate {
			p.Params[param.Name] = param.Values[rng.IntN(len(param.Values))]
		}
	}
	return p
}

func (s *Space) drawPhase(rng *rand.Rand) string {
	for {
		if phase := s.Phases[rng.IntN(len(s.Phases))]; phase.Part == "" {
			return phase.Name
		}
	}
}

// Cross returns a point with the first half of a and the second half of b, in
// both its sequence and its parameters.
func (s *Space) Cross(a, b Point) Point {
	child := a.Clone()
	child.Sequence = append(child.Sequence[:len(a.Sequence)/2], b.Sequence[len(b.Sequence)/2:]...)
	for _, param := range s.Params[len(s.Params)/2:] {
		child.Params[param.Name] = b.Params[param.Name]
	}
	return child
}

// size bounds the number of points from above.
func (s *Space) size() float64 {
	if s.HasParts {
		return math.Inf(1)
	}
	size := 1.0
	for range s.MaxLength {
		size = size*float64(len(s.Phases)) + 1
	}
	for _, param := range s.Params {
		size *= float64(len(param.Values))
	}
	return size
}

// spaceIndex answers, for one space, the questions asked about every point.
type spaceIndex struct {
	*Space
	phases      map[string]Phase
	independent map[[2]string]bool
}

func indexSpace(s *Space) (*spaceIndex, error) {
	x := &spaceIndex{Space: s, phases: map[string]Phase{}, independent: map[[2]string]bool{}}
	for _, phase := range s.Phases {
		if phase.Name == "" {
			return nil, errors.New("a phase has no name")
		}
		x.phases[phase.Name] = phase
	}
	if len(s.Phases) > 0 && !slices.ContainsFunc(s.Phases, func(p Phase) bool { return p.Part == "" }) {
		return nil, errors.New("every phase is about one part")
	}
	for _, pair := range s.Independent {
		x.independent[pair] = true
		x.independent[[2]string{pair[1], pair[0]}] = true
	}
	if err := x.check(s.Start); err != nil {
		return nil, fmt.Errorf("the starting point is outside the space: %w", err)
	}
	return x, nil
}

// check says why p is not in the space, if it is not.
func (x *spaceIndex) check(p Point) error {
	if err := x.checkSequence(p.Sequence, false); err != nil {
		return err
	}
	for name, sequence := range p.Parts {
		if !x.HasParts {
			return errors.New("the target has no parts")
		}
		if err := x.checkSequence(sequence, true); err != nil {
			return fmt.Errorf("part %s: %w", name, err)
		}
	}
	for _, param := range x.Params {
		if value, ok := p.Params[param.Name]; !ok || !slices.Contains(param.Values, value) {
			return fmt.Errorf("parameter %s must be one of %v", param.Name, param.Values)
		}
	}
	if len(p.Params) > len(x.Params) {
		return fmt.Errorf("the space does not have all of the parameters %v", slices.Sorted(maps.Keys(p.Params)))
	}
	return nil
}

func (x *spaceIndex) checkSequence(sequence []string, ofPart bool) error {
	if len(sequence) > x.MaxLength {
		return fmt.Errorf("%d phases are more than the limit of %d", len(sequence), x.MaxLength)
	}
	for _, name := range sequence {
		switch phase, ok := x.phases[name]; {
		case !ok:
			return fmt.Errorf("there is no phase %q", name)
		case ofPart && phase.WholeOnly:
			return fmt.Errorf("phase %q runs only on the whole target", name)
		}
	}
	return nil
}

// normal returns a copy of p that stands for every point which differs from it
// only in the order of independent phases. Points are put in this form even
// with the cache off, so that a trial's steps never depend on the cache.
func (x *spaceIndex) normal(p Point) Point {
	p = p.Clone()
	maps.DeleteFunc(p.Parts, func(_ string, sequence []string) bool { return len(sequence) == 0 })
	if len(x.independent) > 0 {
		x.sort(p.Sequence)
		for _, sequence := range p.Parts {
			x.sort(sequence)
		}
	}
	return p
}

// sort finds the first order, by name, that swaps of adjacent independent
// phases can reach. Swapping only pairs that are out of order would not find
// it, because independence is not transitive.
func (x *spaceIndex) sort(sequence []string) {
	for i, phase := range sequence {
		place := i
		for j := i - 1; j >= 0 && x.independent[[2]string{sequence[j], phase}]; j-- {
			if phase < sequence[j] {
				place = j
			}
		}
		copy(sequence[place+1:i+1], sequence[place:i])
		sequence[place] = phase
	}
}
