package core

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/attune/attune/core/internal/constraint"
	"github.com/attune/attune/core/internal/solver"
	"github.com/attune/attune/core/usage"
)

const maxConstraints = 1000

func wrongConstraint(def SpaceDef, i int, fault string) error {
	return usage.KeyErrorf(fmt.Sprintf("space.constraints.%d", i+1), "%.100q %s", def.Constraints[i], fault)
}

// compileConstraints takes the parameters in any order.
func compileConstraints(def SpaceDef, params []Param) (problem solver.Problem, err error) {
	if len(def.Constraints) > maxConstraints {
		return problem, usage.KeyErrorf("space.constraints", "there are more than the limit of %d", maxConstraints)
	} else if len(def.Constraints) > 0 && len(params) == 0 {
		return problem, usage.KeyErrorf("space.constraints", "there are no parameters to constrain; add [[param]] tables")
	}
	scope, words := constraint.Scope{Constants: def.Constants, Suggest: usage.Suggest}, map[string]float64{}
	for _, p := range params {
		variable, domain := p.variable(words)
		scope.Variables, problem.Domains = append(scope.Variables, variable), append(problem.Domains, domain)
	}
	for i, text := range def.Constraints {
		compiled, err := scope.Compile(text)
		if err != nil {
			return problem, wrongConstraint(def, i, err.Error())
		}
		problem.Constraints = append(problem.Constraints, compiled)
	}
	return problem, nil
}

// newGrid solves a definition, whose parameters have been checked and arranged.
func newGrid(def SpaceDef, params []Param) (g *Grid, err error) {
	g = &Grid{params: params, texts: def.Constraints}
	for _, p := range params {
		g.ordered = append(g.ordered, p.Ordered())
	}
	if g.problem, err = compileConstraints(def, params); err != nil {
		return nil, err
	}
	problem := g.problem
	if problem.Rows, err = indexRows(def, params); err != nil {
		return nil, err
	}
	for _, start := range def.Starts {
		problem.Hints = append(problem.Hints, g.fill(start, g.middle()))
	}
	g.solver, err = solver.New(problem)
	if zero, ok := errors.AsType[*solver.ZeroDivisor](err); ok {
		where := g.describe(zero.At, problem.Constraints[zero.Constraint].Variables())
		return nil, wrongConstraint(def, zero.Constraint, "divides by zero at "+where+"; leave that value out, or guard the division, as in: b == 0 || a % b == 0")
	}
	if none, ok := errors.AsType[*solver.Unsatisfiable](err); ok {
		var texts []string
		for _, i := range none.Constraints {
			texts = append(texts, fmt.Sprintf("%q", def.Constraints[i]))
		}
		message := "no point satisfies %s; loosen a constraint, or widen a parameter"
		if !none.Proven {
			message = "a long search found no point that satisfies %s; if there is one, give it as the start"
		}
		return nil, usage.KeyErrorf("space.constraints", message, strings.Join(texts, " and "))
	}
	return g, err
}

// indexRows turns the rows' indices into those of the arranged parameters.
func indexRows(def SpaceDef, params []Param) ([][]int, error) {
	rows := make([][]int, len(def.Rows))
	for k, p := range params {
		column := slices.IndexFunc(def.Params, func(q Param) bool { return q.Name == p.Name })
		sorted := map[Value]int{}
		for i, v := range p.Values {
			sorted[v] = i
		}
		for r, row := range def.Rows {
			if len(row) != len(params) || row[column] < 0 || row[column] >= p.Len() {
				return nil, fmt.Errorf("row %d must have the index of a value for each parameter", r+1)
			}
			if rows[r] = append(slices.Grow(rows[r], len(params)-k), row[column]); p.Range == nil {
				rows[r][k] = sorted[def.Params[column].Values[row[column]]]
			}
		}
	}
	return rows, nil
}

func (g *Grid) describe(at, which []int) string {
	var settings []string
	for _, k := range which {
		settings = append(settings, fmt.Sprintf("%s = %s", g.params[k].Name, g.params[k].At(at[k])))
	}
	if settings == nil {
		return "every point"
	}
	return strings.Join(settings, ", ")
}

// explain says why a combination of values is not valid, if it is not.
func (g *Grid) explain(at []int) error {
	if g.Valid(at) {
		return nil
	}
	values, all := make([]float64, len(at)), make([]int, len(at))
	for k, i := range at {
		values[k], all[k] = g.problem.Domains[k].Value(i), k
	}
	for i, c := range g.problem.Constraints {
		if c.Eval(values) != 1 {
			return fmt.Errorf("the constraint %q does not hold at %s", g.texts[i], g.describe(at, c.Variables()))
		}
	}
	return fmt.Errorf("no row has %s", g.describe(at, all))
}
