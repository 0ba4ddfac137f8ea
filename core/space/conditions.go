package space

import (
	"slices"
	"strings"

	"github.com/attune/attune/core/space/internal/constraint"
	"github.com/attune/attune/core/space/internal/solver"
	"github.com/attune/attune/core/usage"
)

// parentsOf returns, for each parameter, those that its condition names.
func parentsOf(def SpaceDef, params []Param) ([][]int, error) {
	parents := make([][]int, len(params))
	if !slices.ContainsFunc(params, hasCondition) {
		return parents, nil
	}
	scope, _ := newScope(def, params)
	for k, p := range params {
		if !hasCondition(p) {
			continue
		}
		when, err := scope.Compile(p.When)
		if err != nil {
			return nil, conditionError(p, err)
		}
		parents[k] = when.Variables()
		if parents[k] == nil {
			return nil, usage.KeyErrorf(p.key("when"), `%.100q names no parameter; name one, as in when = "depth > 1"`, p.When)
		}
	}
	return parents, nil
}

func hasCondition(p Param) bool { return p.When != "" }

func conditionError(p Param, err error) error {
	return usage.KeyErrorf(p.key("when"), "%.100q %v", p.When, err)
}

// parentsFirst moves each parameter that a condition names before the one that has the condition.
func parentsFirst(def SpaceDef, params []Param) ([]Param, error) {
	parents, err := parentsOf(def, params)
	if err != nil {
		return nil, err
	}
	var sorted []Param
	isPlaced := make([]bool, len(params))
	var place func(k int, path []string) error
	place = func(k int, path []string) error {
		if first := slices.Index(path, params[k].Name); first >= 0 {
			cycle := strings.Join(append(path[first:], params[k].Name), " depends on ")
			return usage.KeyErrorf(params[k].key("when"), "the conditions form a cycle: %s; take one of them out", cycle)
		}
		if isPlaced[k] {
			return nil
		}
		for _, parent := range parents[k] {
			if err := place(parent, append(path, params[k].Name)); err != nil {
				return err
			}
		}
		isPlaced[k] = true
		sorted = append(sorted, params[k])
		return nil
	}
	for k := range params {
		if err := place(k, nil); err != nil {
			return nil, err
		}
	}
	return sorted, nil
}

// checkLevelOrder refuses levels that decide a parameter before it is known whether that is active.
func checkLevelOrder(def SpaceDef, arranged []Param) error {
	parents, err := parentsOf(def, arranged)
	for k := range parents {
		if last := slices.Max(append(parents[k], -1)); last > k {
			const format = "names %s, whose level comes later; give the two one level, or list that level first"
			return usage.KeyErrorf(arranged[k].key("when"), format, arranged[last].Name)
		}
	}
	return err
}

// HasConditions reports whether some parameter has one.
func (g *Grid) HasConditions() bool { return len(g.conditional) > 0 }

// Active reports whether parameter k is in the point of a combination. Only the indices before k are read.
func (g *Grid) Active(at []int, k int) bool {
	if g.when[k] == nil {
		return true
	}
	// Models ask this for every candidate, and a short list needs no allocation.
	const short = 32
	values := append(make([]float64, 0, short), make([]float64, k)...)
	for _, parent := range g.ancestors[k] {
		if at[parent] < 0 || at[parent] >= g.params[parent].Len() {
			return false
		}
		values[parent] = g.problem.Domains[parent].Value(at[parent])
	}
	return g.when[k].Eval(values) == 1
}

// rest gives each inactive parameter its resting index, so that a point has only one combination.
func (g *Grid) rest(at []int) []int {
	for _, k := range g.conditional {
		if !g.Active(at, k) {
			at[k] = g.resting[k]
		}
	}
	return at
}

// setConditions takes that of each parameter, or nil. An inactive one rests at its value in the first start
// or else in its middle, which is what it has when a move makes it active.
func (g *Grid) setConditions(when []*constraint.Expr, starts []Point) {
	g.when = when
	g.ancestors = make([][]int, len(when))
	for k, condition := range when {
		if condition != nil {
			g.conditional = append(g.conditional, k)
			g.ancestors[k] = condition.Variables()
		}
	}
	g.resting = g.middle()
	if len(starts) > 0 {
		g.resting = g.fill(starts[0], g.resting)
	}
}

// newCounter returns a solver whose assignments are the distinct points. It has one more constraint for each
// condition, after the others. It would not do for sampling, since it draws a choice as often
// as that has points below it.
func (g *Grid) newCounter() *solver.Solver {
	if !g.HasConditions() {
		return g.solver
	}
	problem := g.problem
	problem.Constraints = slices.Clone(problem.Constraints)
	for _, k := range g.conditional {
		rests := constraint.Pin(k, problem.Domains[k].Value(g.resting[k]))
		problem.Constraints = append(problem.Constraints, constraint.Or(g.when[k], rests))
	}
	problem.Hints = [][]int{g.Nearest(g.resting)}
	counter, err := solver.New(problem)
	if err != nil {
		return g.solver // Its count is an upper bound.
	}
	return counter
}
