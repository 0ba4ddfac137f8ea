package search

import (
	"errors"
	"fmt"
)

// A Stop is the reason why a search ended.
type Stop string

// The reasons to stop.
const (
	StopBudget      Stop = "budget"
	StopExhausted   Stop = "exhausted" // every point, or every state, was tried or pruned
	StopConverged   Stop = "converged" // the strategy had nothing new to try, or a trial met the goal
	StopTime        Stop = "time"
	StopInterrupted Stop = "interrupted"
)

// Error lets [errors.Is] tell why [Run.Evaluate] says that a run is over.
func (s Stop) Error() string { return string(s) }

// ErrRepeats is the kind of [StopConverged] at which a strategy has proposed nothing but old points for too long.
// The wrapping lets [errors.Is] tell it from the other kinds.
var ErrRepeats = fmt.Errorf("%w", stopError{StopConverged})

// A stopError carries a Stop through a strategy.
type stopError struct{ reason Stop }

func (e stopError) Error() string { return "the run is over: " + string(e.reason) }
func (e stopError) Unwrap() error { return e.reason }

func isStopError(err error) bool {
	_, ok := errors.AsType[stopError](err)
	return ok
}
