package core

import (
	"cmp"
	"fmt"
	"strings"
)

// Metrics are measurements by name.
type Metrics map[string]float64

// A Trial is a point and its outcome.
type Trial struct {
	// Point is the point asked for, with independent phases in a fixed order.
	Point Point
	// Cost is to be minimised. It is +Inf if, and only if, Failure is set.
	Cost    float64
	Metrics Metrics
	Failure *Failure
	// Unguarded is the cost that the trial would have if it had not broken a guard. It is set
	// only where some parts are at fault, so that other sequences for those may mend it.
	Unguarded *float64
	// Trace follows Point.Sequence. It is empty if the build failed.
	Trace Trace
	// Parts are the parts that Point.Sequence left, in the evaluator's order.
	Parts []Part

	code Hash
}

// ByCost orders trials, the best first and failures last.
func ByCost(a, b Trial) int { return cmp.Compare(a.Cost, b.Cost) }

// A Part is the share of one part in a trial.
type Part struct {
	Name string
	// Trace follows the part's own sequence.
	Trace Trace
	// Cost is the objective over the part's own metrics. It is +Inf if the trial failed, unless
	// a guard was broken and only other parts were at fault.
	Cost float64
}

// A Trace holds the state before a sequence, then the state after each phase.
type Trace []Hash

// Active reports whether phase i changed the state. Without a trace, every
// phase counts as active.
func (t Trace) Active(i int) bool { return len(t) == 0 || t[i] != t[i+1] }

// End returns the last state, or the zero Hash if there is no trace.
func (t Trace) End() Hash {
	if len(t) == 0 {
		return Hash{}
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

// A Cause is a kind of failure. Evaluators may add their own.
type Cause string

// The causes that attune's own code reports.
const (
	CauseBuild       Cause = "build"        // a tool rejected the candidate
	CauseCrash       Cause = "crash"        // the evaluator died
	CauseTimeout     Cause = "timeout"      // the time limit was passed
	CauseMemory      Cause = "memory"       // the memory cap was passed
	CauseOutput      Cause = "wrong output" // the candidate does not behave as the baseline does
	CauseUnstable    Cause = "unstable"     // two builds of one point differ
	CauseObjective   Cause = "objective"    // the objective is not a finite number
	CauseRequirement Cause = "requirement"  // the objective's condition is not met
	CauseGuard       Cause = "guard"        // the candidate gives up something that the baseline has
	CauseRun         Cause = "run"          // the candidate failed, or gave no metrics
	CauseLimit       Cause = "limit"        // the candidate passed a limit of the machine
	CausePruned      Cause = "pruned"       // a point that it dominates passed a limit
)

// A Failure is the fault of one point. An evaluator returns it as an error to
// fail a trial; any other error ends the run.
type Failure struct {
	Cause   Cause  `json:"cause"`
	Message string `json:"message"`
	// Command reproduces the failure.
	Command []string `json:"command,omitempty"`
	// Output is the end of what the failing program printed.
	Output string `json:"output,omitempty"`
	// Limit names the parameters that are too large together, such as unroll
	// factors that spill registers. Every point that is no lower in any of them,
	// and equal in those whose values are names, is pruned.
	Limit []string `json:"limit,omitempty"`
}

// Error gives the cause, the message and the output.
func (f *Failure) Error() string {
	return strings.TrimSpace(fmt.Sprintf("%s: %s\n%s", f.Cause, f.Message, f.Output))
}
