// Package solver answers questions about the assignments that satisfy a set of
// constraints: how many there are, which comes next, which is nearest, and one
// at random. An assignment holds an index into each variable's domain.
//
// Variables that share no constraint are solved apart. Each group becomes a
// decision diagram, which is exact and fast; one too large for that is searched
// by bisection, with interval arithmetic to cut what cannot hold.
package solver

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/attune/attune/core/space/internal/constraint"
)

// A Domain is the values of a variable: those listed, or those of a rising function,
// or else Len of them from Min by Step.
type Domain struct {
	Listed    []float64
	Function  func(i int) float64
	Min, Step float64
	Len       int
	// IndexAt, if set, turns a uniform number below 1 into an index, as likely as that is to be drawn.
	IndexAt func(place float64) int
}

func (d Domain) draw(rng *rand.Rand) int {
	if d.IndexAt != nil {
		return d.IndexAt(rng.Float64())
	}
	return rng.IntN(d.Len)
}

// Value returns a value by its index.
func (d Domain) Value(i int) float64 {
	if d.Listed != nil {
		return d.Listed[i]
	}
	if d.Function != nil {
		return d.Function(i)
	}
	return d.Min + float64(i)*d.Step
}

// span bounds the values from the index low to high.
func (d Domain) span(low, high int) constraint.Interval {
	if d.Listed != nil {
		return constraint.Interval{Low: slices.Min(d.Listed[low : high+1]), High: slices.Max(d.Listed[low : high+1])}
	}
	return constraint.Interval{Low: d.Value(low), High: d.Value(high)}
}

// A Problem is what to solve.
type Problem struct {
	Domains     []Domain
	Constraints []*constraint.Expr
	// Rows, if there are any, are the only assignments that can be valid.
	Rows [][]int
	// Hints are assignments that may be valid.
	Hints [][]int
}

// An Unsatisfiable error says that no valid assignment was found.
type Unsatisfiable struct {
	// Constraints are those of the group at fault.
	Constraints []int
	// Proven is false if the search gave up.
	Proven bool
}

func (*Unsatisfiable) Error() string { return "nothing satisfies the constraints" }

// A ZeroDivisor error says that a constraint divides by zero at an assignment
// that no other constraint had ruled out by then.
type ZeroDivisor struct {
	Constraint int
	At         []int
}

func (*ZeroDivisor) Error() string { return "a constraint divides by zero" }

// A Solver is safe for concurrent use.
type Solver struct {
	domains []Domain
	groups  []*group
	// places holds each variable's group, and its depth there.
	places []place
}

type place struct {
	*group
	depth int
}

// New returns a solver, or an [*Unsatisfiable] or [*ZeroDivisor] error.
func New(p Problem) (*Solver, error) {
	s := &Solver{domains: p.Domains, places: make([]place, len(p.Domains))}
	var links [][]int
	for _, c := range p.Constraints {
		links = append(links, c.Variables())
	}
	for v := range p.Domains {
		if len(p.Rows) > 0 {
			links = append(links, []int{0, v})
		}
	}
	for _, variables := range Connected(len(p.Domains), links) {
		g := &group{domains: p.Domains, variables: variables, rows: slices.SortedFunc(slices.Values(p.Rows), slices.Compare)}
		for depth, v := range variables {
			s.places[v] = place{g, depth}
		}
		s.groups = append(s.groups, g)
	}
	for i, c := range p.Constraints {
		at := s.places[slices.Max(append(links[i], 0))]
		at.checks = append(at.checks, check{c, i, at.depth})
	}
	for _, g := range s.groups {
		if err := g.solve(p.Hints); err != nil {
			return nil, err
		}
	}
	return s, nil
}

// Size returns the number of valid assignments, or an upper bound on it.
func (s *Solver) Size() (size float64, exact bool) {
	size = 1
	exact = true
	for _, g := range s.groups {
		if g.diagram != nil {
			size *= g.diagram.size()
		} else {
			size *= g.combinations(0)
			exact = exact && g.free()
		}
	}
	return size, exact
}

// Linked returns the variables that constraints tie to v, with v itself.
func (s *Solver) Linked(v int) []int { return s.places[v].variables }

// Valid reports whether a whole assignment is.
func (s *Solver) Valid(at []int) bool {
	for v, i := range at {
		if i < 0 || i >= s.domains[v].Len {
			return false
		}
	}
	return !slices.ContainsFunc(s.groups, func(g *group) bool { return !g.valid(at) })
}

// Seek returns the first index of the variable after prefix, going from the
// given one by steps of 1 or -1, that the prefix allows. If Size is exact, a
// valid assignment begins that way.
func (s *Solver) Seek(prefix []int, from, step int) (int, bool) {
	at := s.places[len(prefix)]
	return at.seek(prefix, at.depth, from, step, new(math.MaxInt))
}

// Sample draws a valid assignment. If Size is exact and no domain has IndexAt, all are equally likely.
func (s *Solver) Sample(rng *rand.Rand) []int {
	at := make([]int, len(s.domains))
	for _, g := range s.groups {
		g.sample(rng, at)
	}
	return at
}

// Nearest returns a valid assignment that is near to want, and keeps earlier
// variables before later ones.
func (s *Solver) Nearest(want []int) []int {
	at := make([]int, len(want))
	for _, g := range s.groups {
		if !g.nearest(want, at, 0, new(usualEffort)) {
			g.copy(at, g.anchor)
		}
	}
	return at
}
