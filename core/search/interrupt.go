package search

import "context"

// contexts holds the two ways in which a run ends early.
type contexts struct {
	// run ends when the run is abandoned: by its caller, or by abort after an error.
	run   context.Context
	abort context.CancelCauseFunc
	// interrupt ends with run, and also when the user interrupts. The searches then end,
	// but their winners are still confirmed.
	interrupt context.Context
}

// newContexts returns some whose abort the caller must call in the end.
func newContexts(parent context.Context, interrupt <-chan struct{}) contexts {
	runCtx, abort := context.WithCancelCause(parent)
	interruptCtx, cancel := context.WithCancelCause(runCtx)
	go func() {
		select {
		case <-interrupt:
		case <-interruptCtx.Done():
		}
		cancel(stopError{StopInterrupted})
	}()
	return contexts{run: runCtx, abort: abort, interrupt: interruptCtx}
}

func isClosed(c <-chan struct{}) bool {
	select {
	case <-c:
		return true
	default:
		return false
	}
}
