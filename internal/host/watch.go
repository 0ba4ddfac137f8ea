package host

import (
	"context"
	"fmt"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/attune/attune/core"
	"github.com/attune/attune/internal/overtime"
	"github.com/attune/attune/internal/proc"
)

// A timeout is counted in steps, so that a pause of this process uses up only one. A host that
// was stopped, as by Ctrl-Z, must not blame the point that it was on.
const timeoutSteps = 20

// A watch aborts a call that passes a limit, with a [*core.Failure] as the cause. Each limit begins
// as a timer, so that a quick call costs no goroutine.
type watch struct {
	// ctx is the call's, and abort ends it.
	ctx   context.Context
	abort context.CancelCauseFunc
	group proc.Group
}

// enforceTimeout allows for the overtime that the evaluator asks for in its scratch folder.
func (w watch) enforceTimeout(timeout time.Duration, scratch string) *time.Timer {
	step := timeout / timeoutSteps
	return time.AfterFunc(step, func() {
		for steps := 1; steps < timeoutSteps && w.ctx.Err() == nil; steps++ {
			time.Sleep(step)
		}
		for w.ctx.Err() == nil && overtime.IsRunning(scratch, w.group.Leader) {
			time.Sleep(step)
		}
		w.abort(&core.Failure{Cause: core.CauseTimeout, Message: fmt.Sprintf("no result within %v", timeout)})
	})
}

// enforceMemoryCap is for a process that held so many bytes before the call.
func (w watch) enforceMemoryCap(held, limit int64) *time.Timer {
	return time.AfterFunc(proc.PollInterval(held, limit), func() {
		if !w.group.WatchMemory(w.ctx, limit) {
			return
		}
		message := "the evaluator passed its memory cap of " + humanize.Bytes(uint64(limit))
		w.abort(&core.Failure{Cause: core.CauseMemory, Message: message})
		// Those that have left the process group would otherwise keep their memory.
		w.group.KillDescendants()
	})
}

// withoutDeadline returns a context that ends with ctx, but hides its deadline.
// gRPC would hand that to the plugin, whose side can end the call a moment
// before ctx ends, and the call would seem to have failed.
func withoutDeadline(ctx context.Context) (context.Context, context.CancelCauseFunc) {
	hidden, cancel := context.WithCancelCause(context.WithoutCancel(ctx))
	unhook := context.AfterFunc(ctx, func() { cancel(context.Cause(ctx)) })
	return hidden, func(cause error) {
		unhook()
		cancel(cause)
	}
}
