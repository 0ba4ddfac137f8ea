package search

import (
	"context"

	"github.com/attune/attune/core/eval"
	"github.com/attune/attune/core/space"
	"github.com/attune/attune/core/timing"
)

// judgeOffers builds afresh each offer that covers the selector's target and, if that is timed,
// races them with the baseline. They are the only finalists of a target that is held out.
func judgeOffers(c contexts, s *selector, list *offerList) error {
	offers := list.covering(s.target)
	var racers, working []*timing.Racer
	for _, o := range offers {
		r, err := buildOffer(c.run, s, o.point)
		if err != nil {
			return err
		}
		racers = append(racers, r)
		if r.Failure == nil {
			working = append(working, r)
		}
	}
	baseline := &timing.Racer{Request: eval.Request{Target: s.target.Name, Baseline: true}}
	baseline.Costs = []float64{s.target.baselineCost}
	if s.target.isTimed() && len(working) > 0 {
		if s.target.baseline != nil {
			baseline.Static = s.target.baseline.Metrics
			working = append(working, baseline)
		}
		if _, err := (finalRace{s, c}).race(working); err != nil {
			return err
		}
	}
	for i, o := range offers {
		list.setCosts(o, s.target, relativeCosts(racers[i], baseline))
	}
	return nil
}

// buildOffer returns a racer with the point's confirmed cost, or with its failure.
func buildOffer(ctx context.Context, s *selector, p space.Point) (*timing.Racer, error) {
	r := &timing.Racer{Request: eval.Request{Target: s.target.Name, Point: p}}
	if err := s.target.space.Check(p); err != nil {
		message := "a shared point is outside this target's space: " + err.Error()
		r.Failure = &eval.Failure{Cause: eval.CauseBuild, Message: message}
		return r, nil
	}
	trial, err := s.pipeline.Try(ctx, s.target.space.Normalize(p))
	if err != nil {
		return nil, err
	}
	r.Failure = trial.Failure
	if r.Failure == nil {
		r.Point = withoutDormant(trial.Trial)
		r.Static, r.Failure, err = s.confirmer.confirm(ctx, r.Point, trial.Code)
		if err != nil {
			return nil, err
		}
	}
	if r.Failure != nil {
		if s.target.HeldOut {
			err = s.log.failures.add(ctx, p, r.Failure)
		}
		return r, err
	}
	cost, _ := s.target.scorer.Cost(r.Static)
	r.Costs = []float64{cost}
	if s.target.HeldOut {
		s.log.addFinalist(trial)
	}
	return r, nil
}

// relativeCosts returns nil for a racer that has failed. A baseline that did not race has one cost for all rounds.
func relativeCosts(r, baseline *timing.Racer) []float64 {
	if r.Failure != nil {
		return nil
	}
	var costs []float64
	for round, cost := range r.Costs {
		costs = append(costs, relativeCost(cost, baseline.Costs[round%len(baseline.Costs)]))
	}
	return costs
}
