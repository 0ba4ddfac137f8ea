package pipeline

import (
	"math"

	"github.com/attune/attune/core/cache"
	"github.com/attune/attune/core/eval"
	"github.com/attune/attune/core/space"
)

// A Trial is the strategy's, with the hash of its code if the evaluator gave one.
type Trial struct {
	eval.Trial
	Code space.Hash
}

// score applies the objective to an outcome.
func (pl *Pipeline) score(p space.Point, outcome *cache.Outcome) Trial {
	build := &outcome.Build
	t := eval.Trial{Point: p, Cost: math.Inf(1), Failure: outcome.Failure, Trace: build.Trace}
	var shares eval.Shares
	if t.Failure == nil {
		t.Metrics = outcome.AllMetrics()
		shares = eval.TakeShares(t.Metrics)
		t.Cost, t.Failure = pl.Scorer.Cost(t.Metrics)
		t.Costs = pl.Scorer.Costs(t.Metrics)
	}
	brokeGuard := t.Failure != nil && t.Failure.Cause == eval.CauseGuard
	for _, built := range build.Parts {
		// A part whose cost is no number gets +Inf, and the trial stands.
		part := eval.Part{Name: built.Name, Trace: built.Trace, Cost: math.Inf(1)}
		switch {
		case t.Failure == nil:
			scorer, share := pl.Scorer.WithoutRequire(), shares.Of(built.Name)
			part.Cost, _ = scorer.Cost(t.Metrics, built.Metrics, share)
			part.Costs = scorer.Costs(t.Metrics, built.Metrics, share)
		case brokeGuard && len(built.Metrics) > 0:
			part.Cost, _ = pl.Scorer.WithoutRequire().Cost(build.Metrics, built.Metrics)
		case brokeGuard && t.Unguarded == nil:
			cost, _ := pl.Scorer.Cost(build.Metrics)
			t.Unguarded = &cost
		}
		t.Parts = append(t.Parts, part)
	}
	return Trial{t, build.Code}
}
