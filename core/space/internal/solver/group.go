package solver

import (
	"cmp"
	"errors"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/attune/attune/core/space/internal/constraint"
)

const (
	// A diagram may try diagramTries values and keep maxEdges, in about half a second.
	diagramTries = 40_000_000
	maxEdges     = 6_000_000
	// Without one, a sample or the nearest assignment may look at usualEffort spans
	// of values, and the first assignment at anchorEffort.
	usualEffort  = 300_000
	anchorEffort = 5_000_000
	// deadEnd is the effort that one more try counts for.
	deadEnd = 100
)

// A group is variables that constraints tie together. Its methods take
// assignments of all the problem's variables, and touch only its own.
type group struct {
	domains   []Domain
	variables []int
	// checks are in the order of their depth.
	checks []check
	// rows are sorted.
	rows [][]int

	// diagram is nil if the group is free, or too large.
	diagram *diagram
	// anchor is a valid assignment, where there are checks and no diagram.
	anchor []int
}

// A check is a constraint, and the depth at which its variables are known.
type check struct {
	*constraint.Expr
	index, depth int
}

func (g *group) free() bool { return len(g.checks)+len(g.rows) == 0 }

func (g *group) domain(depth int) Domain { return g.domains[g.variables[depth]] }

// combinations counts the assignments of the variables from depth on.
func (g *group) combinations(depth int) float64 {
	product := 1.0
	for _, v := range g.variables[depth:] {
		product *= float64(g.domains[v].Len)
	}
	return product
}

func (g *group) copy(to, from []int) {
	for _, v := range g.variables {
		to[v] = from[v]
	}
}

func (g *group) solve(hints [][]int) (err error) {
	if g.free() {
		return nil
	}
	slices.SortStableFunc(g.checks, func(a, b check) int { return cmp.Compare(a.depth, b.depth) })
	unsatisfiable := &Unsatisfiable{Proven: true}
	for _, c := range g.checks {
		unsatisfiable.Constraints = append(unsatisfiable.Constraints, c.index)
	}
	slices.Sort(unsatisfiable.Constraints)

	g.diagram, err = g.build(diagramTries, true)
	switch {
	case err == nil && g.diagram.size() == 0:
		return unsatisfiable
	case !errors.Is(err, errTooLarge):
		return err
	}
	if err := g.probeDivisors(); err != nil {
		return err
	}
	if i := slices.IndexFunc(hints, g.valid); i >= 0 {
		g.anchor = hints[i]
		return nil
	}
	g.anchor = make([]int, len(g.domains))
	if g.draw(rand.New(rand.NewPCG(1, 1)), g.anchor, new(anchorEffort)) {
		return nil
	}
	effort := anchorEffort
	if g.nearest(make([]int, len(g.domains)), g.anchor, 0, &effort) {
		return nil
	}
	unsatisfiable.Proven = effort > 0
	return unsatisfiable
}

// values returns those of the variables before depth, and 0 for the others.
func (g *group) values(at []int, depth int) []float64 {
	values := make([]float64, len(g.domains))
	for _, v := range g.variables[:depth] {
		values[v] = g.domains[v].Value(at[v])
	}
	return values
}

// firstBroken returns the first of the checks that is false or, failing that, the
// first that divides by zero. It returns -1 if all hold.
func firstBroken(checks []check, values []float64) (i int, zeroDivisor bool) {
	i = -1
	for j, c := range checks {
		if truth := c.Eval(values); truth == 0 {
			return j, false
		} else if math.IsNaN(truth) && i < 0 {
			i = j
		}
	}
	return i, i >= 0
}

// checksAt returns the checks of one depth, and the place of the first.
func (g *group) checksAt(depth int) (checks []check, first int) {
	byDepth := func(c check, depth int) int { return cmp.Compare(c.depth, depth) }
	first, _ = slices.BinarySearchFunc(g.checks, depth, byDepth)
	end, _ := slices.BinarySearchFunc(g.checks, depth+1, byDepth)
	return g.checks[first:end], first
}

func (g *group) valid(at []int) bool {
	switch {
	case g.free():
		return true
	case g.diagram != nil:
		return g.diagram.follow(g.variables, at) >= 0
	}
	broken, _ := firstBroken(g.checks, g.values(at, len(g.variables)))
	return broken < 0
}

// seek finds nothing once the effort is spent.
func (g *group) seek(at []int, depth, from, step int, effort *int) (int, bool) {
	low, high := max(from, 0), g.domain(depth).Len-1
	if step < 0 {
		low, high = 0, min(from, high)
	}
	switch {
	case low > high:
		return 0, false
	case g.diagram != nil:
		return g.diagram.seek(g.variables[:depth], at, from, step)
	case !g.free():
		return g.bisect(at, depth, low, high, step, effort)
	case step < 0:
		return high, true
	}
	return low, true
}

func (g *group) sample(rng *rand.Rand, at []int) {
	isUniform := !slices.ContainsFunc(g.variables, func(v int) bool { return g.domains[v].IndexAt != nil })
	switch {
	case (g.diagram == nil || !isUniform) && g.drawApart(rng, at):
	case g.diagram != nil:
		g.diagram.sample(rng, g.variables, at)
	default:
		if !g.draw(rng, at, new(usualEffort)) {
			g.copy(at, g.anchor)
		}
		g.mix(rng, at)
	}
}

// drawApart draws each variable by itself, until all fit. That is without bias, but may not succeed.
func (g *group) drawApart(rng *rand.Rand, at []int) bool {
	for range 50 {
		for _, v := range g.variables {
			at[v] = g.domains[v].draw(rng)
		}
		if g.valid(at) {
			return true
		}
	}
	return false
}

// nearest fills at from depth on, trying the values nearest to want first.
func (g *group) nearest(want, at []int, depth int, effort *int) bool {
	if depth == len(g.variables) {
		return true
	}
	v := g.variables[depth]
	below, hasBelow := g.seek(at, depth, want[v], -1, effort)
	above, hasAbove := g.seek(at, depth, want[v]+1, 1, effort)
	for hasBelow || hasAbove {
		down := hasBelow && (!hasAbove || want[v]-below <= above-want[v])
		at[v] = above
		if down {
			at[v] = below
		}
		if g.nearest(want, at, depth+1, effort) {
			return true
		}
		*effort -= deadEnd
		if *effort <= 0 {
			return false
		}
		if down {
			below, hasBelow = g.seek(at, depth, below-1, -1, effort)
		} else {
			above, hasAbove = g.seek(at, depth, above+1, 1, effort)
		}
	}
	return false
}
