package core

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/expr-lang/expr"
	"github.com/expr-lang/expr/ast"
	"github.com/expr-lang/expr/parser"
	"github.com/expr-lang/expr/vm"
)

// An Objective is an expression over metrics and baseline.METRIC.
type Objective struct {
	Expression string
	Maximize   bool
}

// String returns the direction and the expression.
func (o Objective) String() string { return o.direction() + " " + o.Expression }

func (o Objective) direction() string {
	if o.Maximize {
		return "maximize"
	}
	return "minimize"
}

// Value turns a cost into the objective's value, or such a value into a cost.
func (o Objective) Value(cost float64) float64 {
	if o.Maximize {
		return 0 - cost // Plain negation would turn 0 into -0.
	}
	return cost
}

// maxExpression bounds the length of an expression, and so its nesting.
const maxExpression = 2000

// functions are those that an objective may call. expr has others, which read
// the clock or take any amount of time.
var functions = []string{"abs", "ceil", "floor", "max", "min", "round"}

// A scorer computes the costs of one target.
type scorer struct {
	Objective
	program  *vm.Program
	baseline Metrics
}

func newScorer(o Objective, metrics []string, baseline Metrics) (*scorer, error) {
	wrong := func(format string, args ...any) (*scorer, error) {
		return nil, &SettingError{"objective." + o.direction(), fmt.Sprintf(format, args...)}
	}
	if len(o.Expression) > maxExpression {
		return wrong("is longer than the limit of %d characters", maxExpression)
	}
	tree, err := parser.Parse(o.Expression)
	if err != nil {
		return wrong("%v", err)
	}
	names := nameCheck{metrics: metrics, baseline: baseline}
	if ast.Walk(&tree.Node, &names); names.fault != "" {
		return wrong("%s", names.fault)
	}
	env := map[string]any{"baseline": baseline}
	for _, name := range metrics {
		env[name] = 0.0
	}
	program, err := expr.Compile(o.Expression, expr.Env(env), expr.AsFloat64())
	if err != nil {
		return wrong("%v", err)
	}
	return &scorer{o, program, baseline}, nil
}

// cost evaluates the objective. Where layers of metrics share a name, the
// last one counts.
func (s *scorer) cost(layers ...Metrics) (float64, *Failure) {
	env := map[string]any{"baseline": s.baseline}
	for _, metrics := range layers {
		for name, value := range metrics {
			env[name] = value
		}
	}
	result, err := expr.Run(s.program, env)
	if err != nil {
		return math.Inf(1), &Failure{Cause: CauseObjective, Message: err.Error()}
	}
	value, ok := result.(float64)
	if !ok || math.IsNaN(value) || math.IsInf(value, 0) {
		return math.Inf(1), &Failure{Cause: CauseObjective, Message: fmt.Sprintf("%s is %v", s.Expression, result)}
	}
	return s.Value(value), nil
}

// nameCheck finds names that are not metrics. The compiler would find some of
// them too, but it suggests nothing and accepts any member of a map.
type nameCheck struct {
	metrics  []string
	baseline Metrics
	fault    string
}

func (c *nameCheck) Visit(node *ast.Node) {
	var name string
	switch n := (*node).(type) {
	case *ast.IdentifierNode:
		name = n.Value
	case *ast.MemberNode:
		name = strings.TrimPrefix(n.String(), "baseline.")
	case *ast.BuiltinNode:
		if !slices.Contains(functions, n.Name) {
			c.fault = fmt.Sprintf("there is no function %q%s", n.Name, Suggest(n.Name, functions))
		}
		return
	default:
		return
	}
	switch {
	case c.fault != "":
	case name == "baseline" && c.baseline == nil:
		c.fault = "this evaluator has no baseline; use the metrics alone"
	case name != "baseline" && !slices.Contains(c.metrics, name):
		c.fault = fmt.Sprintf("there is no metric %q%s", name, Suggest(name, c.metrics))
	}
}
