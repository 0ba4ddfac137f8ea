package eval

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/expr-lang/expr"
	"github.com/expr-lang/expr/vm"

	"github.com/attune/attune/core/usage"
)

// A Scorer computes the costs of one target's metrics. It never changes, and is safe for concurrent use.
type Scorer struct {
	Objective
	// metric is set if the objective is that metric alone, and program otherwise.
	metric  string
	program *vm.Program
	// require is nil if nothing is required.
	require *vm.Program
	// others has a scorer for each further objective.
	others []*Scorer
	// own holds the metrics that its expression names, and used those of all expressions, in order.
	own, used []string
	baseline  Metrics
	standIns  map[string]string
	// neverRuns says that no trial gets the metrics of Measure.
	neverRuns bool
}

// NewScorer compiles an objective. A mistake in it is a [*usage.Error].
func NewScorer(o Objective, description *Description, target *Target) (*Scorer, error) {
	s := &Scorer{Objective: o, baseline: target.Baseline, standIns: target.StandIns, neverRuns: !description.Runs}
	names := newNameChecker(description, target.Baseline != nil || target.RunsBaseline)
	var err error
	if name := strings.TrimSpace(o.Expression); slices.Contains(description.Metrics, name) {
		// A metric alone may have any name, such as a table's "time (ms)".
		s.metric = name
		names.used[name] = true
	} else {
		s.program, err = names.compile(o.Expression, expr.AsFloat64())
		if err != nil {
			return nil, usage.KeyErrorf(o.Key(), "%v", err)
		}
	}
	s.own = slices.Sorted(maps.Keys(names.used))
	for _, other := range o.Others {
		scorer, err := NewScorer(other, description, target)
		if err != nil {
			return nil, err
		}
		s.others = append(s.others, scorer)
		for _, name := range scorer.own {
			names.used[name] = true
		}
	}
	if o.Require != "" {
		s.require, err = names.compile(o.Require, expr.AsBool())
		if err != nil {
			const format = `%v; it is a condition, as in: require = "size <= baseline.size"`
			return nil, usage.KeyErrorf("objective.require", format, err)
		}
	}
	s.used = slices.Sorted(maps.Keys(names.used))
	return s, nil
}

// Uses reports whether the objective, or what it requires, names a metric.
func (s *Scorer) Uses(metric string) bool { return slices.Contains(s.used, metric) }

// WithBaseline returns a scorer for which baseline.METRIC reads other metrics.
func (s *Scorer) WithBaseline(baseline Metrics) *Scorer {
	other := *s
	other.baseline = baseline
	other.others = nil
	for _, one := range s.others {
		other.others = append(other.others, one.WithBaseline(baseline))
	}
	return &other
}

// Lacks returns a metric that it needs and that is not among some, with the setting that names it.
func (s *Scorer) Lacks(has map[string]bool) (metric, key string) {
	i := slices.IndexFunc(s.used, func(name string) bool { return !has[name] && s.standIns[name] == "" })
	if i < 0 {
		return "", ""
	}
	if one := s.FirstUsing(s.used[i]); slices.Contains(one.own, s.used[i]) {
		return s.used[i], one.Key()
	}
	return s.used[i], "objective.require"
}

// FirstUsing returns the scorer of the first objective whose expression names a metric, or else this one.
func (s *Scorer) FirstUsing(metric string) *Scorer {
	i := slices.IndexFunc(s.others, func(one *Scorer) bool { return one.Uses(metric) })
	if i < 0 || slices.Contains(s.own, metric) {
		return s
	}
	return s.others[i]
}

// WithoutRequire returns a scorer that requires nothing.
func (s *Scorer) WithoutRequire() *Scorer {
	other := *s
	other.require = nil
	return &other
}

// Only returns a scorer of one metric, in the direction that the objective prefers.
func (s *Scorer) Only(metric string) *Scorer {
	ones := Metrics{}
	for _, name := range s.used {
		ones[name] = 1
	}
	probe := s.WithoutRequire().WithBaseline(ones)
	atOne, _ := probe.Cost(ones)
	atTwo, _ := probe.Cost(ones, Metrics{metric: 2})
	objective := Objective{Expression: metric, Maximize: atTwo < atOne}
	return &Scorer{Objective: objective, metric: metric, own: []string{metric}, used: []string{metric}}
}

// Cost evaluates the first objective, and fails if any other does. Where layers of metrics share a name, the
// last one counts. With a failure, the cost is +Inf.
func (s *Scorer) Cost(layers ...Metrics) (float64, *Failure) {
	env := map[string]any{"baseline": s.baseline}
	for _, metrics := range layers {
		for name, value := range metrics {
			env[name] = value
		}
	}
	value, err := s.evaluate(s.withStandIns(env))
	if err != nil {
		return math.Inf(1), &Failure{Cause: CauseObjective, Message: err.Error()}
	}
	for _, other := range s.others {
		if cost, failure := other.Cost(layers...); failure != nil {
			return cost, failure
		}
	}
	if s.require != nil {
		met, err := expr.Run(s.require, env)
		if err != nil || met != true {
			return math.Inf(1), &Failure{Cause: CauseRequirement, Message: "it does not meet " + s.Require}
		}
	}
	return s.Value(value), nil
}

// Costs returns that of each objective. It returns nil if there is only one, or if any fails.
func (s *Scorer) Costs(layers ...Metrics) []float64 {
	if s.others == nil {
		return nil
	}
	first, failure := s.Cost(layers...)
	if failure != nil {
		return nil
	}
	costs := []float64{first}
	for _, other := range s.others {
		cost, _ := other.Cost(layers...)
		costs = append(costs, cost)
	}
	return costs
}

// withStandIns returns the metrics as the objective reads them.
func (s *Scorer) withStandIns(env map[string]any) map[string]any {
	if s.standIns == nil {
		return env
	}
	env = maps.Clone(env)
	baseline := Metrics{}
	maps.Copy(baseline, s.baseline)
	for name, standIn := range s.standIns {
		env[name] = env[standIn]
		baseline[name] = baseline[standIn]
	}
	env["baseline"] = baseline
	return env
}

func (s *Scorer) evaluate(env map[string]any) (float64, error) {
	for _, name := range s.used {
		if _, ok := env[name]; !ok {
			return 0, s.missingMetric(name, env)
		}
	}
	result := env[s.metric]
	if s.program != nil {
		var err error
		result, err = expr.Run(s.program, env)
		if err != nil {
			return 0, err
		}
	}
	value, ok := result.(float64)
	if !ok || math.IsNaN(value) || math.IsInf(value, 0) {
		return 0, fmt.Errorf("%s is %v", s.Expression, result)
	}
	return value, nil
}

func (s *Scorer) missingMetric(name string, env map[string]any) error {
	delete(env, "baseline")
	hint := usage.Suggest(name, slices.Collect(maps.Keys(env)))
	if s.neverRuns {
		hint += " (the evaluator's description does not set Runs, so nothing was measured)"
	}
	return fmt.Errorf("the objective needs the metric %q, which the trial lacks%s", name, hint)
}
