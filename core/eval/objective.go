package eval

import (
	"maps"
	"slices"
	"strings"
)

// An Objective is an expression over metrics and baseline.METRIC.
// The names of its fields are part of the store's format.
type Objective struct {
	Expression string
	Maximize   bool
	// Require, if set, is a condition of the same kind. A trial that does not meet
	// it fails.
	Require string
	// Others are further objectives, of which only Expression and Maximize count. With any, the result is a front.
	Others []Objective `cbor:",omitempty"`
	// Reference, if set, has a value for each of [Objective.All]. It bounds the hypervolume of a front.
	Reference []float64 `cbor:",omitempty"`
}

// HasSeveral reports whether there are others.
func (o Objective) HasSeveral() bool { return len(o.Others) > 0 }

// All returns each objective by itself, this one first.
func (o Objective) All() []Objective {
	return slices.Concat([]Objective{{Expression: o.Expression, Maximize: o.Maximize}}, o.Others)
}

// String returns the directions and the expressions.
func (o Objective) String() string {
	var texts []string
	for _, one := range o.All() {
		texts = append(texts, one.direction()+" "+one.Expression)
	}
	text := strings.Join(texts, ", ")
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

// Values is like Value, for one cost of each objective. It returns nil for none.
func (o Objective) Values(costs []float64) (values []float64) {
	for i, one := range o.All()[:len(costs)] {
		values = append(values, one.Value(costs[i]))
	}
	return values
}

// Metrics returns the names in the expressions, as far as they can be read.
func (o Objective) Metrics() []string {
	names := newNameChecker(&Description{MoreMetrics: true}, true)
	for _, one := range append(o.All(), Objective{Expression: o.Require}) {
		text := one.Expression
		_ = names.check(text[:min(len(text), maxExpression)]) // NewScorer reports what is wrong.
	}
	return slices.Sorted(maps.Keys(names.used))
}
