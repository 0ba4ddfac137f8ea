package host

import (
	"context"

	"github.com/attune/attune/core"
	"github.com/attune/attune/internal/protocol"
	"github.com/attune/attune/internal/protocol/wire"
)

// Measure implements [core.Evaluator].
//
// Tracing delays each system call that takes a path. A built-in evaluator starts a timed program
// untraced, but an external one is traced as a whole. If it makes such calls as it measures, its
// timings are left to a second process, which is not traced.
func (e *Evaluator) Measure(ctx context.Context, request core.Request) (core.Metrics, error) {
	h := e.host
	e.measuring.Lock()
	defer e.measuring.Unlock()
	if request.Timing && h.tracingSlows.Load() {
		return e.measureUntraced(ctx, request)
	}
	// The system calls of a start must not be taken for those of the measurement.
	if err := e.Start(ctx); err != nil {
		return nil, err
	}
	callsBefore := h.tracer.Calls()
	metrics, err := e.measureIn(ctx, e.main, request)
	e.untracedIsCold = true
	if h.external && h.tracer.Calls() > callsBefore && !h.tracer.Disabled() {
		h.tracingSlows.Store(true)
		if request.Timing && err == nil {
			return e.measureUntraced(ctx, request)
		}
	}
	return metrics, err
}

func (e *Evaluator) measureUntraced(ctx context.Context, request core.Request) (core.Metrics, error) {
	if e.host.serial.Load() {
		e.main.stopWhenIdle()
	}
	if e.untracedIsCold {
		if err := e.warmUpUntraced(ctx, request); err != nil {
			return nil, err
		}
		e.untracedIsCold = false
	}
	return e.measureIn(ctx, e.untraced, request)
}

func (e *Evaluator) warmUpUntraced(ctx context.Context, request core.Request) error {
	if e.host.builds.Load() {
		if _, err := e.buildIn(ctx, e.untraced, request); err != nil {
			return err
		}
	}
	_, err := e.measureIn(ctx, e.untraced, request)
	return err
}

func (e *Evaluator) measureIn(ctx context.Context, s *supervisor, request core.Request) (core.Metrics, error) {
	out, err := call(ctx, s, e.host.setup.Timeout, wire.EvaluatorClient.Measure, protocol.RequestToWire(request))
	return protocol.MetricsFromWire(out), err
}
