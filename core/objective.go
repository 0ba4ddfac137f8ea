package core

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/expr-lang/expr"
	"github.com/expr-lang/expr/ast"
	"github.com/expr-lang/expr/parser"
	"github.com/expr-lang/expr/vm"

	"github.com/attune/attune/core/usage"
)

// An Objective is an expression over metrics and baseline.METRIC.
type Objective struct {
	Expression string
	Maximize   bool
	// Require, if set, is a condition of the same kind. A trial that does not meet
	// it fails.
	Require string
}

// String returns the direction and the expressions.
func (o Objective) String() string {
	if o.Require != "" {
		return o.direction() + " " + o.Expression + " where " + o.Require
	}
	return o.direction() + " " + o.Expression
}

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

// interval turns the ends of a span of costs into the objective's.
func (o Objective) interval(costs [2]float64) Interval {
	a, b := o.Value(costs[0]), o.Value(costs[1])
	return Interval{min(a, b), max(a, b)}
}

// metrics returns the names in the expression, if it can be read.
func (o Objective) metrics() []string {
	names := nameCheck{Description: &Description{MoreMetrics: true}, hasBaseline: true, uses: map[string]bool{}}
	for _, text := range []string{o.Expression, o.Require} {
		if tree, err := parser.Parse(text[:min(len(text), maxExpression)]); err == nil {
			ast.Walk(&tree.Node, &names)
		}
	}
	return slices.Sorted(maps.Keys(names.uses))
}

// maxExpression bounds the length of an expression, and so its nesting.
const maxExpression = 2000

// functions are those that an objective may call. expr has others, which read
// the clock or take any amount of time.
var functions = []string{"abs", "ceil", "floor", "max", "min", "round"}

// A scorer computes the costs of one target.
type scorer struct {
	Objective
	// program is nil if the objective is the metric alone, and require if there is none.
	program, require *vm.Program
	alone            string
	// uses holds the metrics that the objective names.
	uses     map[string]bool
	baseline Metrics
	standIns map[string]string
}

func newScorer(o Objective, d *Description, hasBaseline bool) (s *scorer, err error) {
	s = &scorer{Objective: o, uses: map[string]bool{}}
	names := nameCheck{Description: d, hasBaseline: hasBaseline, uses: s.uses}
	if i := slices.Index(d.Metrics, strings.TrimSpace(o.Expression)); i >= 0 {
		// A metric alone may have any name, such as a table's "time (ms)".
		s.alone, s.uses[d.Metrics[i]] = d.Metrics[i], true
	} else if s.program, err = names.compile(o.Expression, expr.AsFloat64()); err != nil {
		return nil, usage.KeyErrorf("objective."+o.direction(), "%s", err.Error())
	}
	if o.Require != "" {
		if s.require, err = names.compile(o.Require, expr.AsBool()); err != nil {
			return nil, usage.KeyErrorf("objective.require", "%s", err.Error()+`; it is a condition, as in: require = "size <= baseline.size"`)
		}
	}
	return s, nil
}

func (c *nameCheck) compile(text string, result expr.Option) (*vm.Program, error) {
	if len(text) > maxExpression {
		return nil, fmt.Errorf("is longer than the limit of %d characters", maxExpression)
	}
	tree, err := parser.Parse(text)
	if err != nil {
		return nil, err
	}
	if ast.Walk(&tree.Node, c); c.fault != "" {
		return nil, errors.New(c.fault)
	}
	env := map[string]any{"baseline": Metrics{}}
	for name := range c.uses {
		env[name] = 0.0
	}
	return expr.Compile(text, expr.Env(env), result)
}

// lenient returns a scorer that requires nothing, as for the baseline.
func (s *scorer) lenient() *scorer {
	other := *s
	other.require = nil
	return &other
}

// only returns a scorer of one metric, in the direction that the objective likes.
func (s *scorer) only(metric string) *scorer {
	probe := s.lenient()
	probe.baseline = Metrics{}
	for name := range s.uses {
		probe.baseline[name] = 1
	}
	less, _ := probe.cost(probe.baseline)
	more, _ := probe.cost(probe.baseline, Metrics{metric: 2})
	return &scorer{Objective: Objective{Expression: metric, Maximize: more < less}, alone: metric, uses: map[string]bool{metric: true}}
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
	actual := env
	if s.standIns != nil {
		env = maps.Clone(env)
		baseline := Metrics{}
		maps.Copy(baseline, s.baseline)
		for name, other := range s.standIns {
			env[name], baseline[name] = env[other], baseline[other]
		}
		env["baseline"] = baseline
	}
	for _, name := range slices.Sorted(maps.Keys(s.uses)) {
		if _, ok := env[name]; !ok {
			delete(env, "baseline")
			return math.Inf(1), &Failure{Cause: CauseObjective, Message: fmt.Sprintf("the objective needs the metric %q, which the trial lacks%s", name, usage.Suggest(name, slices.Collect(maps.Keys(env))))}
		}
	}
	result := env[s.alone]
	if s.program != nil {
		var err error
		if result, err = expr.Run(s.program, env); err != nil {
			return math.Inf(1), &Failure{Cause: CauseObjective, Message: err.Error()}
		}
	}
	value, ok := result.(float64)
	if !ok || math.IsNaN(value) || math.IsInf(value, 0) {
		return math.Inf(1), &Failure{Cause: CauseObjective, Message: fmt.Sprintf("%s is %v", s.Expression, result)}
	}
	if s.require != nil {
		if met, err := expr.Run(s.require, actual); err != nil || met != true {
			return math.Inf(1), &Failure{Cause: CauseRequirement, Message: "it does not meet " + s.Require}
		}
	}
	return s.Value(value), nil
}

// nameCheck finds names that are not metrics. The compiler would find some of
// them too, but it suggests nothing and accepts any member of a map.
type nameCheck struct {
	*Description
	hasBaseline bool
	uses        map[string]bool
	fault       string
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
			c.fault = fmt.Sprintf("there is no function %q%s", n.Name, usage.Suggest(n.Name, functions))
		}
		return
	default:
		return
	}
	switch {
	case c.fault != "":
	case name == "baseline" && !c.hasBaseline:
		c.fault = "this problem has no baseline; use the metrics alone"
	case name == "baseline":
	case !c.MoreMetrics && !slices.Contains(c.Metrics, name):
		c.fault = fmt.Sprintf("there is no metric %q%s", name, usage.Suggest(name, c.Metrics))
	default:
		c.uses[name] = true
	}
}
