package plugins

import (
	"context"

	"github.com/attune/attune/core"
	"github.com/attune/attune/plugins/internal/wire"
)

// Measure implements [core.Evaluator].
//
// Tracing delays each system call that takes a path. A built-in evaluator starts a timed program
// untraced, but a plugin is traced as a whole. If it makes such calls as it measures, its
// timings are left to a second process, which is not traced.
func (w *Worker) Measure(ctx context.Context, request core.Request) (core.Metrics, error) {
	w.measuring.Lock()
	defer w.measuring.Unlock()
	if request.Timing && w.host.slowed.Load() {
		return w.measureUntraced(ctx, request)
	}
	if err := w.startOwn(ctx); err != nil {
		return nil, err
	}
	before := w.host.tracer.Calls()
	metrics, err := w.measure(ctx, request)
	w.twinIsCold = true
	if w.host.outside && w.host.tracer.Calls() > before && !w.host.tracer.Hindered() {
		w.host.slowed.Store(true)
		if request.Timing && err == nil {
			return w.measureUntraced(ctx, request)
		}
	}
	return metrics, err
}

// startOwn starts the worker's own process, so that the calls of its start are not taken for
// those of a measurement.
func (w *Worker) startOwn(ctx context.Context) error {
	w.calling.Lock()
	defer w.calling.Unlock()
	return w.Start(ctx)
}

func (w *Worker) stopWhenIdle() {
	w.calling.Lock()
	defer w.calling.Unlock()
	w.stop()
}

func (w *Worker) measureUntraced(ctx context.Context, request core.Request) (core.Metrics, error) {
	if w.host.serial.Load() {
		w.stopWhenIdle()
	}
	if w.twinIsCold {
		// The point's build and its warm-up were in the other process.
		if w.host.builds.Load() {
			if _, err := w.twin.Build(ctx, request); err != nil {
				return nil, err
			}
		}
		if _, err := w.twin.measure(ctx, request); err != nil {
			return nil, err
		}
		w.twinIsCold = false
	}
	return w.twin.measure(ctx, request)
}

func (w *Worker) measure(ctx context.Context, request core.Request) (core.Metrics, error) {
	out, err := call(ctx, w, w.host.setup.Timeout, wire.EvaluatorClient.Measure, requestToWire(request))
	return metricsFromWire(out), err
}
