package plugins

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/dustin/go-humanize"

	"github.com/attune/attune/core"
	"github.com/attune/attune/core/usage"
	"github.com/attune/attune/internal/overtime"
	"github.com/attune/attune/internal/proc"
	"github.com/attune/attune/internal/trace"
	"github.com/attune/attune/plugins/internal/wire"
)

// rebuildTimeouts is the time that a rebuild gets for each target, in timeouts:
// stock tools start a process for every step.
const rebuildTimeouts = 20

// A timeout is counted in steps, so that a pause of this process uses up only one. A host that
// was stopped, as by Ctrl-Z, must not blame the point that it was on.
const timeoutSteps = 20

// A Worker is a [core.Evaluator] and a [core.Exporter] in a process of its own.
// If the process dies, passes the timeout or passes the memory cap, the call
// returns a [*core.Failure] and the next call starts another.
type Worker struct {
	host *Host
	// calling makes calls take turns.
	calling sync.Mutex
	process *process
	usage   Usage
	// held is its memory when that was last read, at the time weighed.
	held    int64
	weighed time.Time

	// twin makes the timings that tracing would slow down. It has no twin itself.
	twin *Worker
	// measuring makes measurements take turns, and guards twinIsCold.
	measuring  sync.Mutex
	twinIsCold bool
}

// Start starts the process now, unless it runs. Any call would do so too.
func (w *Worker) Start(ctx context.Context) (err error) {
	if w.process != nil {
		return nil
	}
	isTwin := w.twin == nil
	if !isTwin && w.host.serial.Load() {
		w.twin.stopWhenIdle()
	}
	traced := !isTwin && !w.host.tracer.Hindered()
	w.process, err = w.host.start(ctx, traced)
	w.usage.Processes++
	if traced && w.host.tracer.Hindered() {
		w.stop()
		return w.Start(ctx)
	}
	return cmp.Or(w.host.missedFile(), err)
}

// Describe implements [core.Evaluator].
func (w *Worker) Describe(ctx context.Context) (*core.Description, error) {
	out, err := call(ctx, w, w.host.setUpLimit, wire.EvaluatorClient.Describe, &wire.Empty{})
	if failure, ok := errors.AsType[*core.Failure](err); ok {
		return nil, fmt.Errorf("%s could not describe the problem: %s", w.host.title, failure.Error())
	} else if err != nil {
		return nil, err
	}
	description := descriptionFromWire(out)
	description.Files = append(description.Files, w.host.files...)
	if description.Versions == nil {
		var all []string
		for _, target := range description.Targets {
			all = append(all, target.Fingerprint.String())
		}
		description.Versions = map[string]string{"the evaluator's tools": description.Tools, "the evaluator's fingerprint": core.HashOf(all...).String()}
	}
	w.host.identify(description)
	w.host.serial.Store(description.Serial)
	w.host.builds.Store(!description.OnlyRuns)
	for i, t := range w.host.setup.Targets {
		if len(description.Targets) != len(w.host.setup.Targets) || description.Targets[i].Name != t.Name {
			return nil, &core.SettingError{Key: "target", Message: w.host.title + " does not describe these targets in their order; it must read them from its setup"}
		}
		description.Targets[i].Group, description.Targets[i].HeldOut = t.Group, t.HeldOut
	}
	return description, nil
}

// Build implements [core.Evaluator].
func (w *Worker) Build(ctx context.Context, request core.Request) (*core.Build, error) {
	out, err := call(ctx, w, w.host.setup.Timeout, wire.EvaluatorClient.Build, requestToWire(request))
	if err != nil {
		return nil, err
	}
	return buildFromWire(out), nil
}

// Estimate implements [core.Estimator], or returns [errors.ErrUnsupported].
func (w *Worker) Estimate(ctx context.Context, node core.Request) (core.Metrics, error) {
	out, err := call(ctx, w, w.host.setup.Timeout, wire.EvaluatorClient.Estimate, requestToWire(node))
	return metricsFromWire(out), err
}

// Export implements [core.Exporter], or returns [errors.ErrUnsupported].
func (w *Worker) Export(ctx context.Context, choices []core.Choice) (*core.Export, error) {
	out, err := call(ctx, w, 0, wire.EvaluatorClient.Export, &wire.Choices{Choices: each(choices, choiceToWire)})
	if err != nil {
		return nil, err
	}
	return &core.Export{Files: out.GetFiles(), Command: out.GetCommand()}, nil
}

// Rebuild implements [core.Exporter], or returns [errors.ErrUnsupported].
func (w *Worker) Rebuild(ctx context.Context, choices []core.Choice) ([]core.Metrics, error) {
	limit := rebuildTimeouts * w.host.setup.Timeout * time.Duration(len(choices))
	out, err := call(ctx, w, limit, wire.EvaluatorClient.Rebuild, &wire.Choices{Choices: each(choices, choiceToWire)})
	return each(out.GetMetrics(), metricsFromWire), err
}

// Check implements [core.Checker], or returns [errors.ErrUnsupported]. The evaluator
// limits the time.
func (w *Worker) Check(ctx context.Context, choices []core.Choice) error {
	_, err := call(ctx, w, 0, wire.EvaluatorClient.Check, &wire.Choices{Choices: each(choices, choiceToWire)})
	return err
}

// Show implements [core.Shower], or returns [errors.ErrUnsupported].
func (w *Worker) Show(ctx context.Context, request core.Request) ([]core.View, error) {
	out, err := call(ctx, w, rebuildTimeouts*w.host.setup.Timeout, wire.EvaluatorClient.Show, requestToWire(request))
	return each(out.GetViews(), viewFromWire), err
}

// Usage is what a worker has taken so far.
type Usage struct {
	// Processes is how many it has started.
	Processes int
	// PeakMemory is the most bytes that one of them held at the end of a call.
	PeakMemory int64
}

// Usage must not be called while another call is under way.
func (w *Worker) Usage() Usage { return w.usage }

type method[In, Out any] func(wire.EvaluatorClient, context.Context, In, ...grpc.CallOption) (Out, error)

// call makes one call under supervision. A limit of 0 is none.
func call[In, Out any](ctx context.Context, w *Worker, limit time.Duration, m method[In, Out], in In) (out Out, err error) {
	w.calling.Lock()
	defer w.calling.Unlock()
	for {
		used := w.process != nil
		if err := w.Start(ctx); err != nil {
			return out, err
		}
		traced := w.process.traced
		pid := w.process.pid
		callsBefore := w.host.tracer.Calls()
		err = w.supervise(ctx, limit, func(ctx context.Context) (err error) {
			out, err = m(wire.NewEvaluatorClient(w.process.conn), ctx, in)
			return err
		})
		failure, failed := errors.AsType[*core.Failure](err)
		if failed && w.process == nil && overtime.WasOptional(w.host.setup.Scratch, pid) {
			w.host.log.Warn("gave up the check that make follows each parameter: " + failure.Message)
			continue
		}
		delay := time.Duration(w.host.tracer.Calls()-callsBefore) * trace.Delay
		if traced && failed && failure.Cause == core.CauseTimeout && limit > 0 && delay > limit/20 {
			w.host.tracer.Hinder("a trial used files too often to be watched within its timeout")
		}
		if traced && w.host.tracer.Hindered() {
			// The result may be the fault of tracing. The next process is not traced.
			w.stop()
			continue
		}
		if missed := w.host.missedFile(); missed != nil {
			return out, missed
		}
		// What a process did earlier must not decide a trial: a crash or a full
		// memory counts only if a new process meets it too.
		if !failed || !used || w.process != nil || failure.Cause == core.CauseTimeout {
			return out, err
		}
		w.host.log.Debug("trying again in a new process", "after", failure.Message)
	}
}

// supervise runs do within the limits. It stops the process unless that is
// known to be sound and idle.
func (w *Worker) supervise(ctx context.Context, limit time.Duration, do func(context.Context) error) error {
	watched, trip := withoutDeadline(ctx)
	defer trip(nil)
	pid := w.process.pid
	if limit > 0 {
		defer time.AfterFunc(limit/timeoutSteps, func() {
			for step := 1; step < timeoutSteps && watched.Err() == nil; step++ {
				time.Sleep(limit / timeoutSteps)
			}
			for watched.Err() == nil && overtime.IsRunning(w.host.setup.Scratch, pid) {
				time.Sleep(limit / timeoutSteps)
			}
			trip(&core.Failure{Cause: core.CauseTimeout, Message: fmt.Sprintf("no result within %v", limit)})
		}).Stop()
	}
	defer time.AfterFunc(proc.PollInterval(w.held, w.host.setup.Memory), func() {
		if group := (proc.Group{Leader: pid}); group.WatchMemory(watched, w.host.setup.Memory) {
			message := "the evaluator passed its memory cap of " + humanize.Bytes(uint64(w.host.setup.Memory))
			trip(&core.Failure{Cause: core.CauseMemory, Message: message})
			group.KillDescendants()
		}
	}).Stop()

	err := do(watched)
	// Asking takes as long as a quick call does.
	if time.Since(w.weighed) >= proc.PollInterval(w.held, w.host.setup.Memory) {
		w.held, w.weighed = proc.Group{Leader: pid}.LeaderMemory(), time.Now()
	}
	w.usage.PeakMemory = max(w.usage.PeakMemory, w.held)
	switch {
	case err == nil:
		// Leaks end here, between trials, before they can reach the cap.
		if w.held > w.host.setup.Memory/10*8 {
			w.stop()
		}
		return nil
	case watched.Err() != nil:
		hung := w.process
		w.stop()
		if failure, ok := errors.AsType[*core.Failure](context.Cause(watched)); ok && w.host.outside {
			return &core.Failure{Cause: failure.Cause, Message: w.host.title + ": " + failure.Message, Output: hung.lastWords()}
		}
		return context.Cause(watched)
	case status.Code(err) == codes.Unavailable:
		dead := w.process
		w.stop()
		return &core.Failure{Cause: core.CauseCrash, Message: w.host.title + " died: " + dead.state().String(), Output: dead.lastWords()}
	}
	err = errorFromWire(err)
	// An evaluator that gives up on a program cannot end that program's
	// children, which are in its own process group.
	if failure, ok := errors.AsType[*core.Failure](err); ok && failure.Cause == core.CauseTimeout {
		w.stop()
	} else if _, own := usage.AsKeyError(err); !ok && !own && w.host.outside && !errors.Is(err, errors.ErrUnsupported) {
		return w.process.fault("failed: %v", err)
	}
	return err
}

// withoutDeadline returns a context that ends with ctx, but hides its deadline.
// gRPC would hand that to the evaluator, whose side can end the call a moment
// before ctx ends, and the call would seem to have failed.
func withoutDeadline(ctx context.Context) (context.Context, context.CancelCauseFunc) {
	hidden, cancel := context.WithCancelCause(context.WithoutCancel(ctx))
	unhook := context.AfterFunc(ctx, func() { cancel(context.Cause(ctx)) })
	return hidden, func(cause error) {
		unhook()
		cancel(cause)
	}
}

func (w *Worker) stop() {
	if w.process != nil {
		w.process.kill()
		w.process, w.held, w.weighed = nil, 0, time.Time{}
	}
}
