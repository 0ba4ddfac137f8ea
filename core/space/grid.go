package space

import (
	"fmt"
	"iter"
	"math"
	"math/rand/v2"
	"slices"
	"sync"

	"github.com/attune/attune/core/space/internal/constraint"
	"github.com/attune/attune/core/space/internal/order"
	"github.com/attune/attune/core/space/internal/solver"
)

// A Grid is the valid combinations of a space's parameters. A combination holds
// the index of a value for each of the space's Params, which is faster to work
// with than a [Point]. An inactive parameter has an index too, which is always the same in those that a Grid returns.
type Grid struct {
	params  []Param
	ordered []bool
	// constraints has the text of each of the problem's.
	constraints []string
	problem     solver.Problem
	solver      *solver.Solver

	// when has each parameter's condition or nil, and ancestors the parameters that it needs.
	when      []*constraint.Expr
	ancestors [][]int
	// conditional lists the parameters that have one, and resting has their indices while they are inactive.
	conditional, resting []int
	counter              func() *solver.Solver
}

// newGrid solves a definition, whose parameters have been checked and arranged.
func newGrid(def SpaceDef, params []Param) (*Grid, error) {
	problem, when, err := compileRules(def, params)
	if err != nil {
		return nil, err
	}
	g := &Grid{params: params, constraints: def.Constraints, problem: problem}
	for _, p := range params {
		g.ordered = append(g.ordered, p.Ordered())
	}
	g.setConditions(when, def.Starts)
	g.counter = sync.OnceValue(g.newCounter)
	// The rows can be millions, so only the solver keeps them, in its own form.
	problem.Rows, err = indexRows(def, params)
	if err != nil {
		return nil, err
	}
	for _, start := range def.Starts {
		problem.Hints = append(problem.Hints, g.fill(start, g.middle()))
	}
	g.solver, err = solver.New(problem)
	if err != nil {
		return nil, g.explainUnsolved(def, err)
	}
	return g, nil
}

// indexRows turns the rows' indices into those of the arranged parameters.
func indexRows(def SpaceDef, params []Param) ([][]int, error) {
	rows := make([][]int, len(def.Rows))
	for r := range rows {
		rows[r] = make([]int, len(params))
	}
	for k, p := range params {
		column := slices.IndexFunc(def.Params, func(other Param) bool { return other.Name == p.Name })
		indexOf := map[Value]int{}
		for i, v := range p.Values {
			indexOf[v] = i
		}
		for r, row := range def.Rows {
			if len(row) != len(params) || row[column] < 0 || row[column] >= p.Len() {
				return nil, fmt.Errorf("row %d must have the index of a value for each parameter", r+1)
			}
			rows[r][k] = row[column]
			if p.Values != nil {
				rows[r][k] = indexOf[def.Params[column].Values[row[column]]]
			}
		}
	}
	return rows, nil
}

// Ordered is [Param.Ordered] for parameter k, worked out once.
func (g *Grid) Ordered(k int) bool { return g.ordered[k] }

// Indices returns those of a node's values, as far as it has decided them.
func (g *Grid) Indices(node Point) []int {
	at := make([]int, 0, len(g.params))
	for k, p := range g.params {
		value, decided := node.Params[p.Name]
		switch {
		case !g.Active(at, k):
			at = append(at, g.resting[k])
		case decided:
			at = append(at, p.Index(value))
		default:
			return at
		}
	}
	return at
}

// Point returns the node with the given first values and no sequence.
func (g *Grid) Point(at []int) Point {
	p := Point{Params: make(map[string]Value, len(at))}
	for k, i := range at {
		if g.Active(at, k) {
			p.Params[g.params[k].Name] = g.params[k].At(i)
		}
	}
	return p
}

// Valid reports whether a combination is in the space.
func (g *Grid) Valid(at []int) bool { return len(at) == len(g.params) && g.solver.Valid(at) }

// Size returns the number of valid combinations. Where constraints are too
// tangled to count them quickly, it is an upper bound, and not exact. With a real parameter it is +Inf.
func (g *Grid) Size() (size float64, exact bool) {
	if slices.ContainsFunc(g.params, func(p Param) bool { return p.Real != nil }) {
		return math.Inf(1), false
	}
	size, exact = g.counter().Size()
	return size, exact && (!g.HasConditions() || g.counter() != g.solver)
}

// Sample draws a valid combination, with each parameter by its scale. Without log scales
// and conditions, all are equally likely if Size is exact.
func (g *Grid) Sample(rng *rand.Rand) []int { return g.rest(g.solver.Sample(rng)) }

// Nearest returns a valid combination near to want, which may be any. Earlier
// parameters keep their values before later ones.
func (g *Grid) Nearest(want []int) []int { return g.rest(g.solver.Nearest(want)) }

// Seek returns the first index, from the given one by steps of 1 or -1, that the
// parameter after prefix can take. If Size is not exact, later constraints may
// still leave nothing below it.
func (g *Grid) Seek(prefix []int, from, step int) (i int, ok bool) {
	if k := len(prefix); !g.Active(prefix, k) {
		return g.resting[k], (g.resting[k]-from)*step >= 0
	}
	return g.solver.Seek(prefix, from, step)
}

// All yields the valid combinations in order. It reuses the slice.
func (g *Grid) All() iter.Seq[[]int] { return g.below(nil, len(g.params), nil) }

// AllExcept is like All, but passes over each prefix that skip returns true for, and
// then over the larger values of that prefix's last parameter, if that is ordered.
func (g *Grid) AllExcept(skip func(prefix []int) bool) iter.Seq[[]int] {
	return g.below(nil, len(g.params), skip)
}

// below yields the ways to extend a prefix to the given length. skip is nil, or as for AllExcept.
func (g *Grid) below(prefix []int, length int, skip func([]int) bool) iter.Seq[[]int] {
	return func(yield func([]int) bool) {
		var walk func(at []int) bool
		walk = func(at []int) bool {
			if len(at) == length {
				return yield(at)
			}
			for i, ok := g.Seek(at, 0, 1); ok; i, ok = g.Seek(at, i+1, 1) {
				next := append(at, i)
				skipped := skip != nil && skip(next)
				if skipped && g.ordered[len(at)] {
					break
				}
				if !skipped && !walk(next) {
					return false
				}
			}
			return true
		}
		walk(append(make([]int, 0, length), prefix...))
	}
}

// Move returns a valid combination in which parameter k has the index i, if it
// finds one: at with that change or, where constraints forbid it, with a change
// to a parameter that depends on k as well. An inactive parameter cannot move.
func (g *Grid) Move(at []int, k, i int) (moved []int, ok bool) {
	const reach = 4
	moved = slices.Clone(at)
	if !g.Active(at, k) {
		return moved, false
	}
	moved[k] = i
	if g.Valid(moved) {
		return g.rest(moved), true
	}
	for distance := 1; distance <= reach; distance++ {
		for _, other := range slices.Backward(g.solver.Linked(k)) {
			if other == k {
				continue
			}
			for _, j := range [...]int{at[other] - distance, at[other] + distance} {
				moved[other] = j
				if g.Valid(moved) && g.Active(moved, k) {
					return g.rest(moved), true
				}
			}
			moved[other] = at[other]
		}
	}
	moved = g.Nearest(moved)
	return moved, moved[k] == i && g.Active(moved, k)
}

// Steps returns the indices that are one move from i, for parameter k: all the
// others if they are few or have no order, else those 1, 2, 4 and so on away. On a real range or
// a log scale they go by shares of the scale. In a permutation one item moves, or two change places.
func (g *Grid) Steps(k, i int) (steps []int) {
	const few = 8
	p := g.params[k]
	n := p.Len()
	if p.Permutation != nil {
		return order.Neighbours(len(p.Permutation), i)
	}
	if (p.Real != nil || p.Log) && n > few {
		return p.scaleSteps(i)
	}
	for distance := 1; distance < n; {
		for _, j := range [...]int{i - distance, i + distance} {
			if j >= 0 && j < n {
				steps = append(steps, j)
			}
		}
		if n <= few || !g.ordered[k] {
			distance++
		} else {
			distance *= 2
		}
	}
	return steps
}

func (g *Grid) middle() []int {
	at := make([]int, len(g.params))
	for k, p := range g.params {
		if p.isLogRange() {
			at[k] = p.IndexAt(0.5)
		} else if g.ordered[k] {
			at[k] = (p.Len() - 1) / 2
		}
	}
	return at
}

// fill returns the indices of a node's values, and otherwise those of rest.
func (g *Grid) fill(node Point, rest []int) []int {
	at := slices.Clone(rest)
	for k, p := range g.params {
		if value, ok := node.Params[p.Name]; ok && p.Index(value) >= 0 {
			at[k] = p.Index(value)
		}
	}
	return at
}
