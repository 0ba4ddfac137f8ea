package eval

import (
	"context"
	"errors"
	"fmt"
	"strings"
)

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
	CauseMiscompile  Cause = "miscompile"   // the compiler has changed what the candidate does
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

// FailureOf tells the fault of a point from an error that ends the run. For an error of an
// evaluator's call it returns one or the other. Work that was interrupted is never the
// point's fault, however it died.
func FailureOf(ctx context.Context, err error) (*Failure, error) {
	if ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}
	if failure, ok := errors.AsType[*Failure](err); ok {
		return failure, nil
	}
	return nil, err
}
