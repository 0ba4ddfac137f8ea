package search

import (
	"context"
	"math/rand/v2"

	"github.com/attune/attune/core/eval"
	"github.com/attune/attune/core/search/internal/pipeline"
	"github.com/attune/attune/core/space"
)

// A selector chooses the winner of one search from its finalists.
type selector struct {
	target    *targetState
	pipeline  *pipeline.Pipeline
	log       *trialLog
	confirmer *confirmer
	rng       *rand.Rand
	// fallback is the answer if nothing wins: the target's, unless a race finds that it breaks a requirement.
	fallback *Score
}

func newSelector(t *targetState, pl *pipeline.Pipeline, log *trialLog, rng *rand.Rand) *selector {
	confirmer := newConfirmer(pl, log.failures)
	return &selector{target: t, pipeline: pl, log: log, confirmer: confirmer, rng: rng, fallback: t.fallback}
}

// selectWinner sets the best of the target's result. Finalists are reduced until reduceCtx ends.
func (s *selector) selectWinner(c contexts, reduceCtx context.Context, offers *offerList) error {
	result := &s.log.result
	if s.target.instances != nil {
		return s.selectOnInstances(c.run)
	}
	if s.target.isTimed() && !s.target.HeldOut {
		// The race measures again whatever is still to be tried.
		s.pipeline.Timer.RunOnce()
	}
	if err := judgeOffers(c, s, offers); err != nil {
		return err
	}
	result.Succeeded = len(s.log.finalists) > 0
	var err error
	switch {
	case s.target.scorer.HasSeveral():
		err = s.selectFront(c.run)
	case s.target.isTimed():
		err = finalRace{s, c}.run()
	default:
		err = s.selectExact(c.run, reduceCtx)
	}
	result.Exported = s.confirmer.hasExported
	if err != nil || result.Best == nil || result.Best.Point == nil {
		return err
	}
	result.Examination = s.confirmer.examined[result.Best.Point.Hash()]
	if result.Exported {
		result.Changes, err = changesOfWinner(c.run, s.pipeline, result.Best.Point)
	}
	if x := result.Examination; x != nil && x.Mended != nil {
		result.Best.Point = x.Mended
		x.Mended = nil
	}
	return err
}

// selectExact takes the best finalist that can be built again, if it beats the baseline.
func (s *selector) selectExact(ctx, reduceCtx context.Context) error {
	rejected := map[space.Hash]bool{}
	for _, finalist := range s.log.finalists {
		reduced, err := reducer{s.target, s.pipeline}.reduce(reduceCtx, finalist)
		if err != nil {
			return err
		}
		isReplayed := s.log.replayed[finalist.Point.Hash()]
		for _, form := range []pipeline.Trial{reduced, finalist} {
			p := withoutDormant(form.Trial)
			if rejected[p.Hash()] {
				continue
			}
			metrics, failure, err := s.confirmer.confirm(ctx, p, form.Code)
			switch {
			case err != nil:
				return err
			case failure == nil:
				return s.accept(p, metrics, form.Cost, isReplayed)
			case isReplayed && contradictsTrial(failure):
				return errStale
			}
			rejected[p.Hash()] = true
			if err := s.log.failures.addRejected(ctx, p, failure); err != nil {
				return err
			}
		}
	}
	return nil
}

// accept takes a confirmed point with its metrics, and the cost that its trial had.
func (s *selector) accept(p space.Point, metrics eval.Metrics, trialCost float64, isReplayed bool) error {
	result := &s.log.result
	cost, _ := s.target.scorer.Cost(metrics)
	result.Unsteady = !s.confirmer.hasExported && cost != trialCost
	if result.Unsteady && isReplayed {
		return errStale
	}
	if cost < s.target.costToBeat() {
		result.Best = &Score{Objective: s.target.scorer.Value(cost), Metrics: metrics, Point: &p}
	}
	return nil
}

// withdrawWinner gives the target its baseline back.
func (s *selector) withdrawWinner(ctx context.Context, failure *eval.Failure) error {
	result := &s.log.result
	p := *result.Best.Point
	result.Best = s.fallback
	if result.Pareto != nil {
		result.Pareto = newFront(s.target, result.Pareto.Points[1:])
	}
	result.Race, result.Examination, result.Changes = nil, nil, nil // They were the winner's.
	return s.log.failures.addRejected(ctx, p, failure)
}
