package pipeline

import (
	"cmp"
	"context"
	"slices"

	"github.com/attune/attune/core/eval"
	"github.com/attune/attune/core/space"
)

// MeasureAfresh returns the middle one of an odd number of new measurements of a point, among which a failure is the
// worst. It takes every run, and not the best few as the Timer does, so luck plays no part in it.
func (pl *Pipeline) MeasureAfresh(ctx context.Context, p space.Point, runs int) (eval.Trial, error) {
	evaluator, err := pl.Evaluators.Acquire(ctx)
	if err != nil {
		return eval.Trial{}, err
	}
	defer pl.Evaluators.Release(evaluator)
	measure := pl.buildAfresh
	if pl.Timer != nil && pl.Description.Runs {
		measure = pl.timeAfresh
	}
	trials, err := measure(ctx, localRunner(evaluator), eval.Request{Target: pl.Target, Point: p}, runs)
	if err != nil {
		return eval.Trial{}, err
	}
	slices.SortFunc(trials, func(a, b Trial) int {
		return cmp.Or(cmp.Compare(a.Cost, b.Cost), slices.Compare(a.Costs, b.Costs))
	})
	return trials[len(trials)/2].Trial, nil
}

func (pl *Pipeline) buildAfresh(ctx context.Context, r *runner, request eval.Request, runs int) ([]Trial, error) {
	request.Fresh = true
	var trials []Trial
	for range runs {
		outcome, err := pl.buildAndMeasure(ctx, r, request)
		if err != nil {
			return nil, err
		}
		trials = append(trials, pl.score(request.Point, outcome))
	}
	return trials, nil
}

// timeAfresh builds once, since only the times must be new.
func (pl *Pipeline) timeAfresh(ctx context.Context, r *runner, request eval.Request, runs int) ([]Trial, error) {
	built, err := pl.build(ctx, r, request)
	if err != nil {
		return nil, err
	}
	if built.Failure != nil {
		return []Trial{pl.score(request.Point, built)}, nil
	}
	unlock, err := pl.lockMachine(ctx, r, true)
	if err != nil {
		return nil, err
	}
	defer unlock()
	var trials []Trial
	for i := range 1 + runs {
		request.Timing = i > 0 // The first run warms up.
		outcome := *built
		outcome.Metrics, err = r.evaluator.Measure(ctx, request)
		if err != nil {
			outcome.Failure, err = eval.FailureOf(ctx, err)
		}
		if err != nil {
			return nil, err
		}
		trials = append(trials, pl.score(request.Point, &outcome))
	}
	return trials[1:], nil
}
