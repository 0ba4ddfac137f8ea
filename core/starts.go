package core

import (
	"maps"
	"slices"

	"github.com/attune/attune/core/internal/constraint"
	"github.com/attune/attune/core/internal/solver"
	"github.com/attune/attune/core/usage"
)

// completeStarts gives each start the valid values nearest to the middle, for
// the parameters that it leaves out.
func (s *Space) completeStarts(def SpaceDef) error {
	s.Start, s.Starts = s.Grid.Point(s.Grid.Nearest(s.Grid.middle())), nil
	for _, start := range def.Starts {
		p, err := s.completeStart(def, start)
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

func (s *Space) completeStart(def SpaceDef, start Point) (Point, error) {
	var names []string
	for _, p := range s.Params {
		names = append(names, p.Name)
		if value, given := start.Params[p.Name]; given && p.Index(value) < 0 {
			return start, usage.KeyErrorf("param."+p.Name+".start", "%s must be one of %s", value, p.describeValues())
		}
	}
	for _, name := range slices.Sorted(maps.Keys(start.Params)) {
		if !slices.Contains(names, name) {
			return start, usage.KeyErrorf("space.starts", "there is no parameter %q%s", name, usage.Suggest(name, names))
		}
	}
	p := start.Clone()
	p.Params = s.Grid.Point(s.Grid.fill(start, s.Grid.middle())).Params
	if s.Check(p) != nil && len(start.Params) < len(s.Params) {
		if at, ok := s.Grid.nearestWith(def, start); ok {
			p.Params = s.Grid.Point(at).Params
		}
	}
	if err := s.Check(p); err != nil {
		key := "space.starts"
		if first := slices.IndexFunc(s.Params, func(p Param) bool { _, given := start.Params[p.Name]; return given }); first >= 0 && len(s.Starts) == 0 {
			key = "param." + names[first] + ".start"
		}
		return p, usage.KeyErrorf(key, "the starting point is outside the space: %v; start elsewhere", err)
	}
	return p, nil
}

// nearestWith solves the space again, with the start's values as constraints.
func (g *Grid) nearestWith(def SpaceDef, start Point) ([]int, bool) {
	want, problem := g.fill(start, g.middle()), g.problem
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
	return pinned.Nearest(want), true
}
