package eval

import (
	"github.com/attune/attune/core/space"
)

// Metrics are measurements by name.
type Metrics map[string]float64

// A Trial is a point and its outcome.
type Trial struct {
	// Point is the point asked for, with independent phases in a fixed order.
	Point space.Point
	// Cost is to be minimised. It is +Inf if, and only if, Failure is set.
	Cost float64
	// Costs is set if the run has several objectives, and the trial has not failed. Cost is then the first.
	Costs   []float64
	Metrics Metrics
	Failure *Failure
	// Unguarded is the cost that the trial would have if it had not broken a guard. It is set
	// only where some parts are at fault, so that other sequences for those may mend it.
	Unguarded *float64
	// Trace follows Point.Sequence. It is empty if the build failed.
	Trace Trace
	// Parts are the parts that Point.Sequence left, in the evaluator's order.
	Parts []Part
}

// A Part is the share of one part in a trial.
type Part struct {
	Name string
	// Trace follows the part's own sequence.
	Trace Trace
	// Cost is the objective over the part's own metrics. It is +Inf if the trial failed, unless
	// a guard was broken and only other parts were at fault.
	Cost float64
	// Costs is as in a Trial.
	Costs []float64
}

// A Trace holds the state before a sequence, then the state after each phase.
type Trace []space.Hash

// Active reports whether phase i changed the state. Without a trace, every
// phase counts as active.
func (t Trace) Active(i int) bool { return len(t) == 0 || t[i] != t[i+1] }

// End returns the last state, or the zero Hash if there is no trace.
func (t Trace) End() space.Hash {
	if len(t) == 0 {
		return space.Hash{}
	}
	return t[len(t)-1]
}

// ActiveOnly returns the traced sequence without its dormant phases.
func (t Trace) ActiveOnly(sequence []string) []string {
	active := make([]string, 0, len(sequence))
	for i, phase := range sequence {
		if t.Active(i) {
			active = append(active, phase)
		}
	}
	return active
}
