package space

import (
	"maps"
	"slices"

	"github.com/attune/attune/core/space/internal/constraint"
	"github.com/attune/attune/core/space/internal/solver"
	"github.com/attune/attune/core/usage"
)

// completeStarts gives each start the valid values nearest to the middle, for
// the parameters that it leaves out.
func (s *Space) completeStarts() error {
	s.Start = s.Grid.Point(s.Grid.Nearest(s.Grid.middle()))
	s.Starts = nil
	for _, start := range s.def.Starts {
		p, err := s.completeStart(start)
		if err != nil {
			return err
		}
		s.Starts = append(s.Starts, p)
	}
	if len(s.Starts) > 0 {
		s.Start = s.Starts[0]
	}
	return nil
}

func (s *Space) completeStart(start Point) (Point, error) {
	if err := s.checkStartValues(start); err != nil {
		return Point{}, err
	}
	p := start.Clone()
	p.Params = s.Grid.Point(s.Grid.fill(start, s.Grid.middle())).Params
	if s.Check(p) != nil && len(start.Params) < len(s.Params) {
		if at, ok := s.Grid.nearestWith(s.def, start); ok {
			p.Params = s.Grid.Point(at).Params
		}
	}
	for name, value := range start.Params {
		// A real number keeps all of its digits.
		if _, isActive := p.Params[name]; isActive {
			p.Params[name] = s.Params[s.ParamIndex(name)].Own(value)
		}
	}
	if err := s.Check(p); err != nil {
		const format = "the starting point is outside the space: %v; start elsewhere"
		return Point{}, usage.KeyErrorf(s.keyOfStart(start), format, err)
	}
	return p, nil
}

// checkStartValues checks each value of a start by itself.
func (s *Space) checkStartValues(start Point) error {
	for _, p := range s.Params {
		if value, given := start.Params[p.Name]; given && p.Index(value) < 0 {
			return usage.KeyErrorf("param."+p.Name+".start", "%s must be one of %s", value, p.describeValues())
		}
	}
	for _, name := range slices.Sorted(maps.Keys(start.Params)) {
		if s.ParamIndex(name) < 0 {
			return unknownParam("space.starts", name, namesOf(s.Params))
		}
	}
	return nil
}

// keyOfStart returns the setting that gave the start which is being completed. The first
// start comes from the parameters' own keys, and the others from a list.
func (s *Space) keyOfStart(start Point) string {
	for _, p := range s.Params {
		if _, given := start.Params[p.Name]; given && len(s.Starts) == 0 {
			return "param." + p.Name + ".start"
		}
	}
	return "space.starts"
}

// nearestWith solves the space again, with the start's values as constraints.
func (g *Grid) nearestWith(def SpaceDef, start Point) ([]int, bool) {
	want := g.fill(start, g.middle())
	problem := g.problem
	problem.Rows, _ = indexRows(def, g.params) // They were checked when g was made.
	problem.Constraints = slices.Clone(problem.Constraints)
	for k, p := range g.params {
		if _, given := start.Params[p.Name]; given {
			problem.Constraints = append(problem.Constraints, constraint.Pin(k, problem.Domains[k].Value(want[k])))
		}
	}
	pinned, err := solver.New(problem)
	if err != nil {
		return nil, false
	}
	return g.rest(pinned.Nearest(want)), true
}
