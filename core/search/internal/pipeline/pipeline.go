// Package pipeline takes the points of one target through the cache and, where
// that has no answer, through an evaluator. It knows nothing of strategies or budgets.
package pipeline

import (
	"context"
	"errors"
	"math"

	"github.com/attune/attune/core/cache"
	"github.com/attune/attune/core/eval"
	"github.com/attune/attune/core/space"
	"github.com/attune/attune/core/timing"
)

// A Pipeline evaluates the points of one target. Its fields may be changed only between calls.
type Pipeline struct {
	Target      string
	Description *eval.Description
	Scorer      *eval.Scorer
	// Timer is nil unless the objective is timed.
	Timer *timing.Timer
	// Cache is nil if it is turned off. With Verify, each point is built afresh as well.
	Cache  *cache.Cache
	Verify bool
	// Evaluators are those of this machine. Pool, if set, takes the trials in their place.
	Evaluators *EvaluatorGroup
	Pool       eval.Pool
	// BeginTrial is called before an evaluator may be asked about a point.
	BeginTrial func()
}

// resolve is the way of one point: cache, build, cache, measurement, cache.
func (pl *Pipeline) resolve(
	ctx context.Context, r *runner, request eval.Request, key space.Hash,
) (*cache.Outcome, cache.Tier, error) {
	pl.BeginTrial()
	if pl.Cache == nil {
		request.Fresh = true
		outcome, err := pl.buildAndMeasure(ctx, r, request)
		return outcome, cache.Measured, err
	}
	release := pl.Cache.Reserve(key)
	defer release()
	// The wait for an evaluator comes first, because others may learn the answer meanwhile.
	if err := r.acquire(ctx, request); err != nil {
		return nil, "", err
	}
	outcome, tier, err := pl.Cache.Lookup(request.Point, key)
	if err == nil && outcome == nil {
		outcome, tier, err = pl.evaluate(ctx, r, request)
	}
	if err != nil {
		return nil, "", err
	}
	// Even a miss leans on what the evaluator remembers, so misses are verified too.
	if pl.Verify {
		if err := pl.verify(ctx, r, request, outcome); err != nil {
			return nil, "", err
		}
	}
	if tier != cache.Attempted {
		err = pl.Cache.Remember(request.Point, key, outcome)
	}
	return outcome, tier, err
}

// evaluate builds a point, and measures it unless the cache knows its code.
func (pl *Pipeline) evaluate(ctx context.Context, r *runner, request eval.Request) (*cache.Outcome, cache.Tier, error) {
	outcome, err := pl.build(ctx, r, request)
	if err != nil || outcome.Failure != nil {
		return outcome, cache.Measured, err
	}
	measure := func() (cache.Measurement, error) { return pl.measure(ctx, r, request, outcome.Build.Metrics) }
	measurement, tier, err := pl.Cache.Measure(request.Point, &outcome.Build, measure, r.release)
	outcome.Measurement = measurement
	return outcome, tier, err
}

// Baseline returns the baseline's metrics. They go through the cache, so that a run replays
// with the costs that it first had.
func (pl *Pipeline) Baseline(ctx context.Context, evaluator eval.Evaluator) (eval.Metrics, error) {
	request := eval.Request{Target: pl.Target, Baseline: true}
	outcome, _, err := pl.resolve(ctx, localRunner(evaluator), request, request.Point.Hash())
	if err != nil {
		return nil, err
	}
	if outcome.Failure != nil {
		return nil, errors.New("the baseline failed: " + outcome.Failure.Error())
	}
	return outcome.AllMetrics(), nil
}

// Fresh builds and measures a winner with no memory of any kind.
func (pl *Pipeline) Fresh(ctx context.Context, evaluator eval.Evaluator, p space.Point) (Trial, error) {
	// A winner's times are reported even if the objective does not use them.
	request := eval.Request{Target: pl.Target, Point: p, Fresh: true, Timing: len(pl.Description.Timed) > 0}
	outcome, err := pl.buildAndMeasure(ctx, localRunner(evaluator), request)
	if err != nil {
		return Trial{}, err
	}
	return pl.score(p, outcome), nil
}

// Estimate asks the evaluator's model. A node that it fails on costs +Inf.
func (pl *Pipeline) Estimate(ctx context.Context, nodes []space.Point) ([]float64, error) {
	evaluator, err := pl.Evaluators.Acquire(ctx)
	if err != nil {
		return nil, err
	}
	defer pl.Evaluators.Release(evaluator)
	estimator, ok := evaluator.(eval.Estimator)
	if !ok {
		return nil, errors.New("the evaluator says that it estimates, but has no method Estimate")
	}
	costs := make([]float64, len(nodes))
	for i, node := range nodes {
		costs[i], err = pl.estimateNode(ctx, estimator, node)
		if err != nil {
			return nil, err
		}
	}
	return costs, nil
}

func (pl *Pipeline) estimateNode(ctx context.Context, estimator eval.Estimator, node space.Point) (float64, error) {
	metrics, err := estimator.Estimate(ctx, eval.Request{Target: pl.Target, Point: node})
	if err != nil {
		_, err = eval.FailureOf(ctx, err)
		return math.Inf(1), err
	}
	cost, failure := pl.Scorer.WithoutRequire().Cost(metrics)
	if failure != nil {
		return 0, errors.New("the evaluator's estimate gives no objective: " + failure.Message)
	}
	return cost, nil
}
