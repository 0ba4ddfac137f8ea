package host

import (
	"cmp"
	"context"
	"errors"
	"sync"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/attune/attune/core"
	"github.com/attune/attune/core/usage"
	"github.com/attune/attune/internal/overtime"
	"github.com/attune/attune/internal/proc"
	"github.com/attune/attune/internal/protocol"
	"github.com/attune/attune/internal/protocol/wire"
	"github.com/attune/attune/internal/trace"
)

const noTimeout = 0

// A supervisor makes calls in an evaluator's process, one at a time, and starts a new process
// whenever the last has had to end.
type supervisor struct {
	host      *Host
	traceable bool
	// excludes is one whose process must not exist beside this one's, if the evaluator is serial.
	excludes *supervisor

	mu sync.Mutex
	// process is nil until the next call.
	process *process
	// memory is what the process held at the time memoryRead.
	memory     int64
	memoryRead time.Time
	usage      Usage
}

func (s *supervisor) startWhenIdle(ctx context.Context) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.start(ctx)
}

func (s *supervisor) stopWhenIdle() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.stop()
}

// start starts a process, unless one runs.
func (s *supervisor) start(ctx context.Context) (err error) {
	if s.process != nil {
		return nil
	}
	h := s.host
	if s.excludes != nil && h.serial.Load() {
		s.excludes.stopWhenIdle()
	}
	traced := s.traceable && !h.tracer.Disabled()
	s.process, err = h.startProcess(ctx, traced)
	s.usage.Processes++
	if traced && h.tracer.Disabled() {
		s.stop()
		return s.start(ctx)
	}
	return cmp.Or(h.missedFile(), err)
}

func (s *supervisor) stop() {
	if s.process == nil {
		return
	}
	s.process.kill()
	s.process = nil
	s.memory = 0
	s.memoryRead = time.Time{}
}

type method[In, Out any] func(wire.EvaluatorClient, context.Context, In, ...grpc.CallOption) (Out, error)

// call makes one call of the protocol under supervision.
func call[In, Out any](
	ctx context.Context, s *supervisor, timeout time.Duration, m method[In, Out], in In,
) (Out, error) {
	var out Out
	err := s.run(ctx, timeout, func(ctx context.Context, p *process) (err error) {
		out, err = m(wire.NewEvaluatorClient(p.conn), ctx, in)
		return err
	})
	return out, err
}

// An rpc is a call to a process.
type rpc func(context.Context, *process) error

// run repeats a call until it has a result that is the call's own, and not due to tracing or to earlier calls.
func (s *supervisor) run(ctx context.Context, timeout time.Duration, do rpc) error {
	h := s.host
	s.mu.Lock()
	defer s.mu.Unlock()
	var firstDeath error
	for {
		reused := s.process != nil
		if err := s.start(ctx); err != nil {
			return err
		}
		p := s.process
		callsBefore := h.tracer.Calls()
		err := s.attempt(ctx, timeout, do)
		failure, failed := errors.AsType[*core.Failure](err)
		timedOut := failed && failure.Cause == core.CauseTimeout
		lostProcess := failed && s.process == nil

		if lostProcess {
			if work := overtime.OptionalWork(h.setup.Scratch, p.group.Leader); work != "" {
				h.log.Warn("gave up " + work + ": " + failure.Message)
				continue
			}
		}
		tracingDelay := time.Duration(h.tracer.Calls()-callsBefore) * trace.Delay
		if p.traced && timedOut && timeout > 0 && tracingDelay > timeout/20 {
			h.tracer.Disable("a trial used files too often to be watched within its timeout")
		}
		if p.traced && h.tracer.Disabled() {
			// The result may be the fault of tracing. The next process is not traced.
			s.stop()
			continue
		}
		if missed := h.missedFile(); missed != nil {
			return missed
		}
		// What a process did earlier must not decide a trial: a crash or a full
		// memory counts only if a new process meets it too.
		if lostProcess && reused && !timedOut {
			h.log.Debug("trying again in a new process", "after", failure.Message)
			firstDeath = err
			continue
		}
		if firstDeath != nil && failed && !lostProcess && failure.Cause == core.CauseCrash {
			// The new process has refused the step that kills. Only the old one has said why.
			return firstDeath
		}
		return err
	}
}

// attempt makes a call once, within the limits. It stops the process unless that is known to be sound and idle.
func (s *supervisor) attempt(ctx context.Context, timeout time.Duration, do rpc) error {
	h := s.host
	p := s.process
	ctx, abort := withoutDeadline(ctx)
	defer abort(nil)
	w := watch{ctx: ctx, abort: abort, group: p.group}
	if timeout > 0 {
		timer := w.enforceTimeout(timeout, h.setup.Scratch)
		defer timer.Stop()
	}
	timer := w.enforceMemoryCap(s.memory, h.memoryCap())
	defer timer.Stop()

	err := do(ctx, p)
	s.readMemory()
	switch {
	case err == nil:
		// Leaks end here, between trials, before they can reach the cap.
		if s.memory > h.memoryCap()/10*8 {
			s.stop()
		}
		return nil
	case ctx.Err() != nil:
		s.stop()
		if failure, ok := errors.AsType[*core.Failure](context.Cause(ctx)); ok && h.external {
			return &core.Failure{Cause: failure.Cause, Message: h.title + ": " + failure.Message, Output: p.log.tail()}
		}
		return context.Cause(ctx)
	case status.Code(err) == codes.Unavailable:
		s.stop()
		message := h.title + " died: " + p.state().String()
		return &core.Failure{Cause: core.CauseCrash, Message: message, Output: p.log.tail()}
	}
	return s.handleReported(protocol.ErrorFromWire(err))
}

// handleReported deals with an error that the evaluator itself has returned.
func (s *supervisor) handleReported(err error) error {
	if failure, ok := errors.AsType[*core.Failure](err); ok {
		// An evaluator that gives up on a program cannot end that program's
		// children, which are in its own process group.
		if failure.Cause == core.CauseTimeout {
			s.stop()
		}
		return err
	}
	_, aboutSetting := usage.AsKeyError(err)
	if s.host.external && !aboutSetting && !errors.Is(err, errors.ErrUnsupported) {
		return s.process.fault("failed: %v", err)
	}
	return err
}

// readMemory reads it only now and then, since that takes as long as a quick call does.
func (s *supervisor) readMemory() {
	if time.Since(s.memoryRead) >= proc.PollInterval(s.memory, s.host.memoryCap()) {
		s.memory = s.process.group.LeaderMemory()
		s.memoryRead = time.Now()
	}
	s.usage.PeakMemory = max(s.usage.PeakMemory, s.memory)
}
