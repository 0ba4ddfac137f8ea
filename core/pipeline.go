package core

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"time"
)

// ErrCacheDiffers ends a run with VerifyCache.
var ErrCacheDiffers = errors.New("the cache and a fresh build differ")

// A pipeline takes points of one target through the cache and the evaluator.
type pipeline struct {
	target string
	// baseline sends the baseline in place of any point.
	baseline       bool
	runs, onlyRuns bool
	// noisy names the metrics that differ from one run to the next.
	noisy  []string
	scorer *scorer
	timer  *timer
	lane   *lane
	// pool, if set, takes the trials in place of the lane.
	pool Pool
	// cache is nil if it is turned off.
	cache  *cache
	verify bool
	off    tiers
	// generation is nil if the run has none.
	generation *generation
}

func (pl *pipeline) resolve(ctx context.Context, worker hand, p Point, key Hash) (*outcome, tier, error) {
	pl.generation.beginTrial()
	if pl.cache == nil {
		o, err := pl.fresh(ctx, worker, p)
		return o, tierMeasured, err
	}
	defer pl.cache.reserve(key)()
	// The wait for a worker comes first, because others may learn the answer meanwhile.
	if err := attend(ctx, worker, Request{Target: pl.target, Point: p}); err != nil {
		return nil, 0, err
	}
	o, by, err := pl.cache.lookup(p, key, pl.off)
	if err == nil && o == nil {
		o, by, err = pl.evaluate(ctx, worker, p)
	}
	// Even a miss leans on what the evaluator remembers, so misses are verified too.
	if err == nil && pl.verify {
		err = pl.compareWithFresh(ctx, worker, p, o)
	}
	if err == nil && by != tierAttempted {
		err = pl.cache.remember(p, key, o)
	}
	return o, by, err
}

// evaluate builds p, and measures it unless its code is known.
func (pl *pipeline) evaluate(ctx context.Context, worker hand, p Point) (*outcome, tier, error) {
	request := Request{Target: pl.target, Point: p, Baseline: pl.baseline}
	o, err := pl.build(ctx, worker, request)
	if err != nil || o.Failure != nil {
		return o, tierMeasured, err
	}
	f, by := pl.cache.claim(p, &o.build, pl.off)
	if by == tierMeasured && o.build.Inferred != nil && !pl.off.has(tierInferred) {
		f.Metrics, by = o.build.Inferred, tierInferred
		close(f.done)
	} else if by == tierMeasured {
		f.measurement, f.err = pl.measure(ctx, worker, request, &o.build)
		close(f.done)
	}
	select {
	case <-f.done:
	default:
		dismiss(worker)
		<-f.done
	}
	if f.err != nil && by != tierMeasured {
		// The measurement was cut short by the end of the search. The winner may
		// still need it.
		o.measurement, err = pl.measure(ctx, worker, request, &o.build)
		return o, tierMeasured, err
	}
	o.measurement = f.measurement
	return o, by, f.err
}

// fresh builds and measures p with no memory of any kind.
func (pl *pipeline) fresh(ctx context.Context, worker hand, p Point) (*outcome, error) {
	return pl.uncached(ctx, worker, Request{Target: pl.target, Point: p, Baseline: pl.baseline, Fresh: true})
}

func (pl *pipeline) uncached(ctx context.Context, worker hand, request Request) (*outcome, error) {
	o, err := pl.build(ctx, worker, request)
	if err == nil && o.Failure == nil {
		o.measurement, err = pl.measure(ctx, worker, request, &o.build)
	}
	return o, err
}

func (pl *pipeline) build(ctx context.Context, worker hand, request Request) (*outcome, error) {
	if pl.onlyRuns {
		return &outcome{}, nil
	} else if err := attend(ctx, worker, request); err != nil {
		return nil, err
	}
	release, err := pl.timer.quiet(ctx, worker)
	if err != nil {
		return nil, cmp.Or(context.Cause(ctx), err)
	}
	defer release()
	start := time.Now()
	built, err := worker.Build(ctx, request)
	if err != nil {
		failure, err := blame(ctx, err)
		return &outcome{building: time.Since(start), measurement: measurement{Failure: failure}}, err
	}
	fits := len(built.Trace) == len(request.Point.Sequence)+1 || len(built.Trace)+len(built.Parts) == 0
	for _, part := range built.Parts {
		fits = fits && len(part.Trace) == len(request.Point.Parts[part.Name])+1
	}
	if !fits {
		return nil, errors.New("the evaluator's traces must hold one state more than their sequences hold phases")
	}
	o := &outcome{build: *built, building: time.Since(start)}
	if built.Broken != "" {
		o.Failure = &Failure{Cause: CauseGuard, Message: built.Broken}
		// Guards may look at more than the code, so equal code must not share this failure.
		o.build.Code, o.build.Canonical = Hash{}, Hash{}
	}
	return o, nil
}

func (pl *pipeline) measure(ctx context.Context, worker hand, request Request, build *Build) (m measurement, err error) {
	if !pl.runs {
		return m, nil
	} else if err := attend(ctx, worker, request); err != nil {
		return m, err
	}
	if start := time.Now(); pl.timer != nil {
		m, err = pl.timer.measure(ctx, worker, request, build.Metrics)
	} else {
		m.Metrics, err = worker.Measure(ctx, request)
		m.Took = time.Since(start)
		if err == nil && pl.baseline && len(pl.noisy) > 0 {
			// The baseline's times stand beside the winner's, and so are taken in the same way.
			request.Timing = true
			m.Metrics, err = worker.Measure(ctx, request)
		}
	}
	if err != nil {
		m.Metrics = nil
		m.Failure, err = blame(ctx, err)
	}
	return m, err
}

// blame tells a fault of the point from one that ends the run. Work that was
// interrupted is never the point's fault, however it died.
func blame(ctx context.Context, err error) (*Failure, error) {
	if ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}
	if failure, ok := errors.AsType[*Failure](err); ok {
		return failure, nil
	}
	return nil, err
}

func (pl *pipeline) score(p Point, o *outcome) Trial {
	t := Trial{Point: p, Cost: math.Inf(1), Failure: o.Failure, Trace: o.build.Trace, code: o.build.Code}
	if t.Failure == nil {
		t.Metrics = o.metrics()
		t.Cost, t.Failure = pl.scorer.cost(t.Metrics)
	}
	for _, built := range o.build.Parts {
		part := Part{Name: built.Name, Trace: built.Trace, Cost: math.Inf(1)}
		if t.Failure == nil {
			// A part whose cost is no number keeps +Inf, and the trial stands.
			part.Cost, _ = pl.scorer.lenient().cost(t.Metrics, built.Metrics)
		} else if t.Failure.Cause == CauseGuard && len(built.Metrics) > 0 {
			part.Cost, _ = pl.scorer.lenient().cost(o.build.Metrics, built.Metrics)
		} else if t.Failure.Cause == CauseGuard && t.Unguarded == nil {
			cost, _ := pl.scorer.cost(o.build.Metrics)
			t.Unguarded = &cost
		}
		t.Parts = append(t.Parts, part)
	}
	return t
}

func (pl *pipeline) compareWithFresh(ctx context.Context, worker hand, p Point, cached *outcome) error {
	fresh, err := pl.fresh(ctx, worker, p)
	if err != nil {
		return err
	}
	if what := difference(pl.steady(pl.score(p, cached)), pl.steady(pl.score(p, fresh))); what != "" {
		return fmt.Errorf("%w in %s, at the sequence %v with the parameters %v and the parts %v", ErrCacheDiffers, what, p.Sequence, p.Params, p.Parts)
	}
	return nil
}

// steady returns t without its noisy metrics.
func (pl *pipeline) steady(t Trial) Trial {
	maps.DeleteFunc(t.Metrics, func(name string, _ float64) bool { return slices.Contains(pl.noisy, name) })
	return t
}

// difference names the first thing in which two trials of one point differ.
func difference(a, b Trial) string {
	samePart := func(a, b Part) bool { return a.Name == b.Name && a.Cost == b.Cost && slices.Equal(a.Trace, b.Trace) }
	switch {
	case (a.Failure == nil) != (b.Failure == nil), a.Failure != nil && a.Failure.Cause != b.Failure.Cause:
		none := &Failure{Cause: "none", Message: "it works"}
		return fmt.Sprintf("their failures (%v, and %v)", cmp.Or(a.Failure, none), cmp.Or(b.Failure, none))
	case !slices.Equal(a.Trace, b.Trace):
		return "their states"
	case !slices.EqualFunc(a.Parts, b.Parts, samePart):
		return "their parts"
	case a.code != b.code && !a.code.IsZero() && !b.code.IsZero():
		return "their code"
	case a.Failure == nil && !maps.Equal(a.Metrics, b.Metrics):
		return fmt.Sprintf("their metrics (%v, and %v)", a.Metrics, b.Metrics)
	}
	return ""
}
