package search

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/attune/attune/core/search/internal/pipeline"
)

// A tuneSession is a session that looks for winners.
type tuneSession struct {
	*session
	contexts contexts
	// searches has one for each target, even if that is held out.
	searches []*targetSearch
}

func newTuneSession(ctx context.Context, s *session) *tuneSession {
	t := &tuneSession{session: s, contexts: newContexts(ctx, s.Interrupt)}
	for _, target := range s.targets {
		search := s.newTargetSearch(target, s.Seed)
		if target.HeldOut {
			search.log.result.Stop = StopConverged
		}
		search.log.reportState()
		t.searches = append(t.searches, search)
	}
	return t
}

// searchAll runs the strategy on the targets that are not held out.
func (t *tuneSession) searchAll() error {
	ctx, cancel := t.limit.forSearch(t.contexts.interrupt)
	defer cancel()
	searches := slices.DeleteFunc(slices.Clone(t.searches), func(s *targetSearch) bool { return s.target.HeldOut })
	calls := divideIntoCalls(t.Strategy, searches)
	if len(calls) > 1 && (t.Time > 0 || t.TotalBudget > 0) {
		return newScheduler(t, searches).run(ctx)
	}
	if t.TotalBudget > 0 {
		for i, s := range searches {
			share := (t.TotalBudget + len(searches) - 1 - i) / len(searches)
			s.run.budget = min(s.run.budget, share)
		}
	}
	return t.forEach(t.contexts, len(calls), math.MaxInt, func(i int, evaluators *pipeline.EvaluatorGroup) error {
		for _, s := range calls[i] {
			s.setEvaluators(evaluators)
		}
		if err := t.search(ctx, calls[i]); err != nil || len(calls) == 1 {
			return err
		}
		// These evaluators still hold the target's states, so its winner comes cheapest now.
		return t.selectWinner(t.contexts.interrupt, calls[i][0])
	})
}

// search opens the caches of some targets, and makes one call of the strategy for them.
func (t *tuneSession) search(ctx context.Context, searches []*targetSearch) error {
	for _, s := range searches {
		var err error
		s.pipeline.Cache, err = t.openCache(s.target.scope())
		if err != nil {
			return err
		}
	}
	err := callStrategy(ctx, t.Strategy, searches, t.offers)
	if err != nil && len(searches) == 1 {
		return fmt.Errorf("%s: %w", searches[0].target.Name, err)
	}
	if err != nil {
		return err
	}
	for _, s := range searches {
		s.log.reportState()
	}
	return nil
}

// selectWinners does so for each target that has none yet.
func (t *tuneSession) selectWinners() error {
	reduceCtx, cancel := t.limit.forReduction(t.contexts.interrupt)
	defer cancel()
	return t.forEach(t.contexts, len(t.searches), math.MaxInt, func(i int, evaluators *pipeline.EvaluatorGroup) error {
		s := t.searches[i]
		if s.hasWinner {
			return nil
		}
		s.setEvaluators(evaluators)
		return t.selectWinner(reduceCtx, s)
	})
}

// selectWinner reduces the finalists until reduceCtx ends.
func (t *tuneSession) selectWinner(reduceCtx context.Context, s *targetSearch) (err error) {
	defer s.freeMemory()
	s.hasWinner = true
	if s.target.HeldOut {
		s.pipeline.Cache, err = t.openCache(s.target.scope())
	}
	if err == nil {
		err = s.selector.selectWinner(t.contexts, reduceCtx, t.offers)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", s.target.Name, err)
	}
	return nil
}

func (t *tuneSession) result() *Result {
	result := &Result{
		Counts:  t.progress.counts,
		Shared:  t.offers.results(t.targets),
		Checked: t.Description.Runs || t.Description.Checks,
	}
	for _, s := range t.searches {
		result.Targets = append(result.Targets, s.log.result)
	}
	return result
}
