package pipeline

import (
	"context"
	"math"

	"github.com/attune/attune/core/eval"
	"github.com/attune/attune/core/space"
	"github.com/attune/attune/core/stats"
)

// MeasureAfresh returns the median cost of so many new measurements of a point, with +Inf for one
// that fails. It takes every run, and not the best few as the Timer does, so luck plays no part in it.
func (pl *Pipeline) MeasureAfresh(ctx context.Context, p space.Point, runs int) (float64, error) {
	evaluator, err := pl.Evaluators.Acquire(ctx)
	if err != nil {
		return 0, err
	}
	defer pl.Evaluators.Release(evaluator)
	r := localRunner(evaluator)
	request := eval.Request{Target: pl.Target, Point: p, Fresh: true}
	if pl.Timer != nil && pl.Description.Runs {
		return pl.timeAfresh(ctx, r, request, runs)
	}
	costs := make([]float64, runs)
	for i := range costs {
		outcome, err := pl.buildAndMeasure(ctx, r, request)
		if err != nil {
			return 0, err
		}
		costs[i] = pl.score(p, outcome).Cost
	}
	return stats.Median(costs), nil
}

func (pl *Pipeline) timeAfresh(ctx context.Context, r *runner, request eval.Request, runs int) (float64, error) {
	request.Fresh = false // Only the times must be new.
	built, err := pl.build(ctx, r, request)
	if err != nil || built.Failure != nil {
		return math.Inf(1), err
	}
	unlock, err := pl.lockMachine(ctx, r, true)
	if err != nil {
		return 0, err
	}
	defer unlock()
	costs := make([]float64, 1+runs)
	for i := range costs {
		request.Timing = i > 0 // The first run warms up.
		metrics, err := r.evaluator.Measure(ctx, request)
		if err == nil {
			costs[i], _ = pl.Scorer.Cost(built.Build.Metrics, metrics)
			continue
		}
		if _, err := eval.FailureOf(ctx, err); err != nil {
			return 0, err
		}
		costs[i] = math.Inf(1)
	}
	return stats.Median(costs[1:]), nil
}
