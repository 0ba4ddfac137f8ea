// Package space defines points, and the spaces that they are drawn from: parameters with their
// constraints, sequences of phases, the tree of both, and the moves that strategies make.
package space

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
)

// A SpaceDef says which points a target can be built with: sequences of phases,
// values of parameters, or both.
type SpaceDef struct {
	Phases []Phase
	// MaxLength is the most phases that one sequence may hold, beside those that are about one part.
	MaxLength int
	// Independent lists the pairs of phases whose order never matters.
	Independent [][2]string
	// Enables, if it has any, lists every pair in which the first phase can make the second
	// active where that was dormant, or has just run. Impossible names the phases that
	// can never be active. Strategies take both as advice.
	Enables    [][2]string
	Impossible []string
	// HasParts says that points may give each part a sequence of its own.
	HasParts bool
	// Decisions lists the phases about one part that are worth a trial, the likeliest to gain first.
	// Strategies take it as advice.
	Decisions []Decision
	// PartKinds is for a space without phases. It lists the coarsest first.
	PartKinds []PartKind

	Params []Param
	// Constraints are expressions over Params and Constants that must all hold.
	Constraints []string
	Constants   map[string]float64
	// Dependent lists sets of parameters that belong on one level, though they
	// share no constraint.
	Dependent [][]string
	// Rows, if there are any, are the only combinations in the space. Each has the
	// index of a value for each of Params, in the order given here.
	Rows [][]int

	// Starts are the points to try first, the one nearest to the baseline
	// leading. They may leave parameters out.
	Starts []Point
	// Revision, if set, asks for a search that changes little of an earlier winner. Strategies take it as advice.
	Revision *Revision
}

// A Revision is an earlier winner, which is also among the starts, and the only parts for which it may change.
type Revision struct {
	Winner Point
	Parts  []string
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

// A Decision is a phase that belongs at the beginning of a sequence, and that changes the costs of only some
// parts. So several with no part in common can be tried in one trial, and credited apart.
type Decision struct {
	Phase string
	// Parts may name some that exist only with the decision, or only without it.
	Parts []string
}

// A Space answers questions about the points of a [SpaceDef]. All the points
// that it returns are valid. It is safe for concurrent use, and its fields must
// not be changed.
type Space struct {
	// SpaceDef has Params in the order of the levels, Starts completed, and no
	// Rows, which are in Grid.
	SpaceDef
	// Start is the first of Starts or, without any, the middle of the space.
	Start Point
	// Levels are the stages in which a point is decided.
	Levels []Level
	// Grid is the parameters' side of the space.
	Grid *Grid

	def         SpaceDef
	isPlain     bool
	phases      map[string]Phase
	drawable    []string
	independent map[[2]string]bool
}

// New checks a definition. A mistake that a problem file can make is a [*usage.Error].
func New(def SpaceDef) (*Space, error) {
	s := &Space{SpaceDef: def, def: def, isPlain: def.IsPlain()}
	s.Rows = nil
	if err := s.indexPhases(); err != nil {
		return nil, err
	}
	params, err := checkParams(def)
	if err != nil {
		return nil, err
	}
	s.Params, s.Levels, err = arrangeInLevels(def, params)
	if err != nil {
		return nil, err
	}
	if s.MaxLength > 0 {
		s.Levels = append(s.Levels, Level{Name: "sequence", First: len(s.Params), End: len(s.Params)})
	}
	s.Grid, err = newGrid(def, s.Params)
	if err != nil {
		return nil, err
	}
	if err := s.completeStarts(); err != nil {
		return nil, err
	}
	return s, nil
}

func (s *Space) indexPhases() error {
	s.phases = map[string]Phase{}
	for _, phase := range s.Phases {
		if phase.Name == "" {
			return errors.New("a phase has no name")
		}
		s.phases[phase.Name] = phase
		if phase.Part == "" {
			s.drawable = append(s.drawable, phase.Name)
		}
	}
	if len(s.Phases) == 0 {
		s.MaxLength = 0
	} else if len(s.drawable) == 0 {
		return errors.New("every phase is about one part")
	}
	for _, decision := range s.Decisions {
		if s.phases[decision.Phase].Part == "" {
			return fmt.Errorf("the decision %q is no phase about one part", decision.Phase)
		}
	}
	s.independent = map[[2]string]bool{}
	for _, pair := range s.Independent {
		s.independent[pair] = true
		s.independent[[2]string{pair[1], pair[0]}] = true
	}
	return nil
}

// ParamIndex returns the index of a parameter in Params, or -1.
func (s *Space) ParamIndex(name string) int {
	return slices.IndexFunc(s.Params, func(p Param) bool { return p.Name == name })
}

// Def returns the definition as it was given.
func (s *Space) Def() SpaceDef { return s.def }

// Size returns the number of points or, if that is not exact, an upper bound.
func (s *Space) Size() (size float64, exact bool) {
	if s.HasParts || len(s.PartKinds) > 0 {
		return math.Inf(1), false
	}
	size, exact = s.Grid.Size()
	return size * s.countSequences(), exact && len(s.Independent) == 0
}

func (s *Space) countSequences() float64 {
	count := 1.0
	for range s.MaxLength {
		count = count*float64(len(s.Phases)) + 1
	}
	return count
}

// Check says why p is not in the space, if it is not. It ignores the values of inactive parameters.
func (s *Space) Check(p Point) error {
	if err := s.checkSequence(p.Sequence, false); err != nil {
		return err
	}
	for name, sequence := range p.Parts {
		if err := s.checkPart(name, sequence); err != nil {
			return err
		}
	}
	at := s.Grid.Indices(p)
	known := 0
	for k, param := range s.Params {
		if k == len(at) || at[k] < 0 {
			return fmt.Errorf("parameter %s must be one of %s", param.Name, param.describeValues())
		}
		if _, ok := p.Params[param.Name]; ok {
			known++
		}
	}
	if len(p.Params) > known {
		return fmt.Errorf("the space does not have all of the parameters %v", slices.Sorted(maps.Keys(p.Params)))
	}
	return s.Grid.check(at)
}

func (s *Space) checkPart(name string, sequence []string) error {
	if len(s.PartKinds) > 0 {
		return s.checkSwitches(name, sequence)
	}
	if !s.HasParts {
		return errors.New("the target has no parts")
	}
	if err := s.checkSequence(sequence, true); err != nil {
		return fmt.Errorf("part %s: %w", name, err)
	}
	return nil
}

// Length counts the phases of a sequence as MaxLength does.
func (s *Space) Length(sequence []string) (length int) {
	for _, name := range sequence {
		if s.phases[name].Part == "" {
			length++
		}
	}
	return length
}

func (s *Space) checkSequence(sequence []string, ofPart bool) error {
	if length := s.Length(sequence); length > s.MaxLength {
		return fmt.Errorf("%d phases are more than the limit of %d", length, s.MaxLength)
	}
	for _, name := range sequence {
		switch phase, ok := s.phases[name]; {
		case !ok:
			return fmt.Errorf("there is no phase %q", name)
		case ofPart && phase.WholeOnly:
			return fmt.Errorf("phase %q runs only on the whole target", name)
		}
	}
	return nil
}

// Normalize returns a copy of p that stands for every point which differs from it
// only in the order of independent phases, or in inactive parameters. Points are put in this form
// even with the cache off, so that a trial's steps never depend on the cache.
func (s *Space) Normalize(p Point) Point {
	p = p.Clone()
	maps.DeleteFunc(p.Parts, func(_ string, sequence []string) bool { return len(sequence) == 0 })
	if len(s.independent) > 0 {
		s.sort(p.Sequence)
		for _, sequence := range p.Parts {
			s.sort(sequence)
		}
	}
	if !s.isPlain {
		s.normalizeParams(p)
	}
	return p
}

func (s *Space) normalizeParams(p Point) {
	at := s.Grid.Indices(p)
	for k, param := range s.Params[:len(at)] {
		if s.Grid.Active(at, k) {
			p.Params[param.Name] = param.Own(p.Params[param.Name])
		} else {
			delete(p.Params, param.Name)
		}
	}
}

// IsPlain reports whether [Param.IsPlain] is true of all parameters.
func (def SpaceDef) IsPlain() bool {
	return !slices.ContainsFunc(def.Params, func(p Param) bool { return !p.IsPlain() })
}

// sort finds the first order, by name, that swaps of adjacent independent
// phases can reach. Swapping only pairs that are out of order would not find
// it, because independence is not transitive.
func (s *Space) sort(sequence []string) {
	for i, phase := range sequence {
		place := i
		for j := i - 1; j >= 0 && s.independent[[2]string{sequence[j], phase}]; j-- {
			if phase < sequence[j] {
				place = j
			}
		}
		copy(sequence[place+1:i+1], sequence[place:i])
		sequence[place] = phase
	}
}
