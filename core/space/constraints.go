package space

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"strings"

	"github.com/attune/attune/core/space/internal/constraint"
	"github.com/attune/attune/core/space/internal/solver"
	"github.com/attune/attune/core/usage"
)

const maxConstraints = 1000

func constraintError(def SpaceDef, i int, fault string) error {
	return usage.KeyErrorf(fmt.Sprintf("space.constraints.%d", i+1), "%.100q %s", def.Constraints[i], fault)
}

// newScope takes the parameters in any order.
func newScope(def SpaceDef, params []Param) (scope constraint.Scope, domains []solver.Domain) {
	scope = constraint.Scope{Constants: def.Constants, Suggest: usage.Suggest}
	words := map[string]float64{}
	for _, p := range params {
		variable, domain := variableOf(p, words)
		scope.Variables = append(scope.Variables, variable)
		domains = append(domains, domain)
	}
	return scope, domains
}

// compileRules takes parameters that come after those which their conditions name. It returns the
// constraints as a problem, and for each parameter the truth that it is active, or nil if it always is.
func compileRules(def SpaceDef, params []Param) (problem solver.Problem, when []*constraint.Expr, err error) {
	const key = "space.constraints"
	if len(def.Constraints) > maxConstraints {
		return problem, nil, usage.KeyErrorf(key, "there are more than the limit of %d", maxConstraints)
	}
	if len(def.Constraints) > 0 && len(params) == 0 {
		return problem, nil, usage.KeyErrorf(key, "there are no parameters to constrain; add [[param]] tables")
	}
	scope, domains := newScope(def, params)
	problem.Domains = domains
	when = make([]*constraint.Expr, len(params))
	for k, p := range params {
		if !hasCondition(p) {
			continue
		}
		when[k], err = compileRule(scope, p.When, when, false)
		if err != nil {
			return problem, nil, conditionError(p, err)
		}
	}
	for i, text := range def.Constraints {
		compiled, err := compileRule(scope, text, when, true)
		if err != nil {
			return problem, nil, constraintError(def, i, err.Error())
		}
		problem.Constraints = append(problem.Constraints, compiled)
	}
	return problem, when, nil
}

// compileRule gives a truth that is ifUndecided where it hangs on an inactive parameter.
func compileRule(
	scope constraint.Scope, text string, when []*constraint.Expr, ifUndecided bool,
) (*constraint.Expr, error) {
	compiled, err := scope.Compile(text)
	if err != nil {
		return nil, err
	}
	compiled, ok := compiled.Holds(when, ifUndecided)
	if !ok {
		return nil, errors.New("hangs on too long a chain of conditions; name the first parameter of the chain instead")
	}
	return compiled, nil
}

// variableOf returns p as constraints see it. words numbers the names of all
// parameters, far from any number in use, so that equal names compare equal.
func variableOf(p Param, words map[string]float64) (constraint.Variable, solver.Domain) {
	variable := constraint.Variable{Name: p.Name, IsTruth: p.isBool()}
	domain := solver.Domain{Len: p.Len(), Step: 1}
	switch {
	case p.Range != nil:
		domain.Min = float64(p.Range.Min)
		domain.Step = float64(p.Range.step())
		if p.Log {
			domain.IndexAt = p.IndexAt
		}
	case p.Real != nil:
		domain.Function = p.realAt
	case p.Permutation != nil:
		variable.Items = p.Permutation
		variable.OrderNumber = func(text string) int { return p.Index(Value{Name: text}) }
	case !p.Ordered():
		variable.Words = map[string]float64{}
	}
	for _, v := range p.Values {
		x := v.Number()
		switch {
		case variable.IsTruth && v.Bool():
			x = 1
		case variable.IsTruth:
			x = 0
		case math.IsNaN(x):
			words[v.Name] = cmp.Or(words[v.Name], 1e200*float64(len(words)+1))
			x = words[v.Name]
		}
		if variable.Words != nil {
			variable.Words[v.String()] = x
		}
		domain.Listed = append(domain.Listed, x)
	}
	return variable, domain
}

// explainUnsolved words an error of the solver for the user.
func (g *Grid) explainUnsolved(def SpaceDef, err error) error {
	if zero, ok := errors.AsType[*solver.ZeroDivisor](err); ok {
		where := g.describe(zero.At, g.problem.Constraints[zero.Constraint].Variables())
		const fix = "leave that value out, or guard the division, as in: b == 0 || a % b == 0"
		return constraintError(def, zero.Constraint, "divides by zero at "+where+"; "+fix)
	}
	none, ok := errors.AsType[*solver.Unsatisfiable](err)
	if !ok {
		return err
	}
	var texts []string
	for _, i := range none.Constraints {
		texts = append(texts, fmt.Sprintf("%q", def.Constraints[i]))
	}
	message := "no point satisfies %s; loosen a constraint, or widen a parameter"
	if !none.Proven {
		message = "a long search found no point that satisfies %s; if there is one, give it as the start"
	}
	return usage.KeyErrorf("space.constraints", message, strings.Join(texts, " and "))
}

// check says why a combination of values is not valid, if it is not.
func (g *Grid) check(at []int) error {
	if g.Valid(at) {
		return nil
	}
	values := make([]float64, len(at))
	all := make([]int, len(at))
	for k, i := range at {
		values[k] = g.problem.Domains[k].Value(i)
		all[k] = k
	}
	for i, c := range g.problem.Constraints {
		if c.Eval(values) != 1 {
			return fmt.Errorf("the constraint %q does not hold at %s", g.constraints[i], g.describe(at, c.Variables()))
		}
	}
	return fmt.Errorf("no row has %s", g.describe(at, all))
}

// describe gives the values of some parameters of a combination.
func (g *Grid) describe(at, params []int) string {
	var values []string
	for _, k := range params {
		if !g.Active(at, k) {
			continue
		}
		values = append(values, fmt.Sprintf("%s = %s", g.params[k].Name, g.params[k].At(at[k])))
	}
	if values == nil {
		return "every point"
	}
	return strings.Join(values, ", ")
}
