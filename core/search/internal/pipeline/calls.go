package pipeline

// This file makes the calls to an evaluator, with no cache.

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/attune/attune/core/cache"
	"github.com/attune/attune/core/eval"
	"github.com/attune/attune/core/space"
	"github.com/attune/attune/core/timing"
)

func (pl *Pipeline) buildAndMeasure(ctx context.Context, r *runner, request eval.Request) (*cache.Outcome, error) {
	outcome, err := pl.build(ctx, r, request)
	if err != nil || outcome.Failure != nil {
		return outcome, err
	}
	outcome.Measurement, err = pl.measure(ctx, r, request, outcome.Build.Metrics)
	return outcome, err
}

// build returns the point's own failure in the outcome.
func (pl *Pipeline) build(ctx context.Context, r *runner, request eval.Request) (*cache.Outcome, error) {
	if pl.Description.OnlyRuns {
		return &cache.Outcome{}, nil
	}
	if err := r.acquire(ctx, request); err != nil {
		return nil, err
	}
	unlock, err := pl.lockMachine(ctx, r, false)
	if err != nil {
		return nil, cmp.Or(context.Cause(ctx), err)
	}
	defer unlock()

	start := time.Now()
	build, err := r.evaluator.Build(ctx, request)
	outcome := &cache.Outcome{BuildTime: time.Since(start)}
	if err != nil {
		outcome.Failure, err = eval.FailureOf(ctx, err)
		return outcome, err
	}
	if !tracesFit(build, request.Point) {
		return nil, errors.New("the evaluator's traces must hold one state more than their sequences hold phases")
	}
	outcome.Build = *build
	if build.Broken != "" {
		outcome.Failure = &eval.Failure{Cause: eval.CauseGuard, Message: build.Broken}
		// Guards may look at more than the code, so equal code must not share this failure.
		outcome.Build.Code = space.Hash{}
		outcome.Build.Canonical = space.Hash{}
	}
	return outcome, nil
}

func tracesFit(build *eval.Build, p space.Point) bool {
	if len(build.Trace) == 0 {
		return !slices.ContainsFunc(build.Parts, func(part eval.PartBuild) bool { return len(part.Trace) > 0 })
	}
	for _, part := range build.Parts {
		if len(part.Trace) != len(p.Parts[part.Name])+1 {
			return false
		}
	}
	return len(build.Trace) == len(p.Sequence)+1
}

// measure returns the point's own failure in the measurement. static holds the metrics of its build.
func (pl *Pipeline) measure(
	ctx context.Context, r *runner, request eval.Request, static eval.Metrics,
) (m cache.Measurement, err error) {
	if !pl.Description.Runs {
		return m, nil
	}
	if err := r.acquire(ctx, request); err != nil {
		return m, err
	}
	if pl.Timer != nil {
		m, err = pl.measureUntilSteady(ctx, r, request, static)
	} else {
		m, err = pl.measureOnce(ctx, r, request)
	}
	if err != nil {
		m.Metrics = nil
		m.Failure, err = eval.FailureOf(ctx, err)
	}
	return m, err
}

func (pl *Pipeline) measureUntilSteady(
	ctx context.Context, r *runner, request eval.Request, static eval.Metrics,
) (m cache.Measurement, err error) {
	unlock, err := pl.lockMachine(ctx, r, true)
	if err != nil {
		return m, err
	}
	defer unlock()
	m.Metrics, m.Took, err = pl.Timer.Measure(ctx, r.evaluator.Measure, request, static)
	return m, err
}

func (pl *Pipeline) measureOnce(ctx context.Context, r *runner, request eval.Request) (m cache.Measurement, err error) {
	start := time.Now()
	m.Metrics, err = r.evaluator.Measure(ctx, request)
	m.Took = time.Since(start)
	if err == nil && request.Baseline && len(pl.Description.Timed) > 0 {
		// The baseline's times stand beside the winner's, and so are taken in the same way.
		request.Timing = true
		m.Metrics, err = r.evaluator.Measure(ctx, request)
	}
	return m, err
}

// lockMachine does nothing unless the objective is timed. A lent evaluator locks its own machine.
func (pl *Pipeline) lockMachine(ctx context.Context, r *runner, alone bool) (unlock func(), err error) {
	if pl.Timer == nil || r.pool != nil {
		return func() {}, nil
	}
	return timing.LockMachine(ctx, alone)
}
