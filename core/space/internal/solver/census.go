package solver

import "gonum.org/v1/gonum/floats"

// countEdges is the most that a census may try, in some seconds.
const countEdges = 100_000_000

// A Cut is what one rule removes from the combinations.
type Cut struct {
	// Variable is the last that the rule needs.
	Variable int
	// Constraint is -1 for the rule that an assignment must be a row.
	Constraint int
	// Removed and Left count combinations of all the variables.
	Removed, Left float64
}

// Census returns the cuts in the order in which they are made. If they are not
// exact, they are estimates from random descents.
func (s *Solver) Census() (cuts []Cut, exact bool) {
	exact = true
	counted := map[*group]*diagram{}
	left := map[*group]float64{}
	for _, g := range s.groups {
		counted[g] = g.diagram
		left[g] = g.combinations(0)
		if g.diagram == nil && !g.free() {
			// Whatever stops the count, the estimate stands in.
			counted[g], _ = g.build(countEdges, false)
			exact = exact && counted[g] != nil
		}
	}
	cut := func(g *group, variable, constraint int, remaining float64) {
		removed := left[g] - remaining
		left[g] = remaining
		others := 1.0
		for _, other := range s.groups {
			if other != g {
				others *= left[other]
			}
		}
		cuts = append(cuts, Cut{variable, constraint, removed * others, left[g] * others})
	}
	for v, at := range s.places {
		checks, first := at.checksAt(at.depth)
		// passing counts the combinations that pass the first n of these checks.
		passing := func(n int) float64 {
			d := counted[at.group]
			if d == nil {
				return min(left[at.group], at.estimate(first+n))
			}
			return (d.passed[at.depth] + floats.Sum(d.cut[first+n:first+len(checks)])) * at.combinations(at.depth+1)
		}
		if len(at.rows) > 0 {
			cut(at.group, v, -1, passing(0))
		}
		for i, c := range checks {
			cut(at.group, v, c.index, passing(i+1))
		}
	}
	return cuts, exact
}
