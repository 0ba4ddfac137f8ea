package eval

import (
	"maps"
	"slices"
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
	text := o.direction() + " " + o.Expression
	if o.Require != "" {
		text += " where " + o.Require
	}
	return text
}

// Key returns the setting of a problem file that holds the expression.
func (o Objective) Key() string { return "objective." + o.direction() }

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

// Metrics returns the names in the expressions, as far as they can be read.
func (o Objective) Metrics() []string {
	names := newNameChecker(&Description{MoreMetrics: true}, true)
	for _, text := range []string{o.Expression, o.Require} {
		_ = names.check(text[:min(len(text), maxExpression)]) // NewScorer reports what is wrong.
	}
	return slices.Sorted(maps.Keys(names.used))
}
