package search

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"sync"

	"github.com/attune/attune/core/cache"
	"github.com/attune/attune/core/search/internal/pipeline"
)

// A NamedStrategy is one of those in a comparison.
type NamedStrategy struct {
	Name     string
	Strategy Strategy
}

// A Comparison is the runs of several strategies on one problem.
type Comparison struct {
	// Curves are by seed, then by strategy.
	Curves []Curve
	// Faults holds, by its name, the error that put a strategy out. It has no curves.
	Faults map[string]error
	// Failures are those of the first run, for when no trial succeeded.
	Failures []FailureGroup
	Counts   cache.Counts
}

// Compare runs each strategy with so many seeds, from the configuration's on.
// All share one cache, and no winner is built or stored. The configuration's
// Strategy and Time are not used. After an interrupt, it returns the seeds that
// every strategy has finished.
func Compare(ctx context.Context, config Config, strategies []NamedStrategy, seeds int) (*Comparison, error) {
	if err := config.validate(); err != nil {
		return nil, err
	}
	recorder, err := newRecorder(config)
	if err != nil {
		return nil, err
	}
	defer recorder.Close()
	s, err := newSession(ctx, config, recorder)
	if err != nil {
		return nil, err
	}
	if err := s.beginJournal(true); err != nil {
		return nil, err
	}
	c, err := newComparer(s, strategies, seeds)
	if err != nil {
		return nil, err
	}

	contexts := newContexts(ctx, s.Interrupt)
	defer contexts.abort(nil)
	limit := math.MaxInt
	if slices.ContainsFunc(s.targets, (*targetState).isTimed) {
		limit = 1 // One strategy's thinking would disturb another's timing.
	}
	err = s.forEach(contexts, len(c.result.Curves), limit, func(i int, evaluators *pipeline.EvaluatorGroup) error {
		return c.makeRun(contexts.interrupt, i, evaluators)
	})
	if err != nil {
		return nil, err
	}
	if err := recorder.Finish(nil, isClosed(s.Interrupt)); err != nil {
		return nil, err
	}
	return c.finish(), context.Cause(contexts.run)
}

// A comparer makes the runs of one comparison. Run i has curve i.
type comparer struct {
	session    *session
	strategies []NamedStrategy
	// caches has one for each target.
	caches []*cache.Cache

	mu     sync.Mutex
	result Comparison
	// firstInterrupted is the first run that an interrupt met, or else the number of runs.
	firstInterrupted int
}

func newComparer(s *session, strategies []NamedStrategy, seeds int) (*comparer, error) {
	c := &comparer{session: s, strategies: strategies, result: Comparison{Faults: map[string]error{}}}
	for seed := range uint64(seeds) {
		for _, strategy := range strategies {
			c.result.Curves = append(c.result.Curves, Curve{Strategy: strategy.Name, Seed: s.Seed + seed})
		}
	}
	c.firstInterrupted = len(c.result.Curves)
	for _, t := range s.targets {
		shared, err := s.openCache(t.scope())
		if err != nil {
			return nil, err
		}
		c.caches = append(c.caches, shared)
	}
	return c, nil
}

// makeRun runs one strategy with one seed, on every target.
func (c *comparer) makeRun(ctx context.Context, i int, evaluators *pipeline.EvaluatorGroup) error {
	named := c.strategies[i%len(c.strategies)]
	if !c.mayStart(ctx, i, named.Name) {
		return nil
	}
	var searches []*targetSearch
	for t, target := range c.session.targets {
		if target.HeldOut {
			continue
		}
		s := c.session.newTargetSearch(target, c.result.Curves[i].Seed)
		s.setEvaluators(evaluators)
		s.pipeline.Cache = c.caches[t]
		s.log.curve = &Curve{}
		searches = append(searches, s)
	}
	for _, call := range divideIntoCalls(named.Strategy, searches) {
		if err := callStrategy(ctx, named.Strategy, call, c.session.offers); err != nil {
			return c.addError(named.Name, fmt.Errorf("%s: %w", call[0].target.Name, err))
		}
	}
	c.addRun(i, searches)
	return nil
}

// mayStart is false after an interrupt, and for a strategy that is out.
func (c *comparer) mayStart(ctx context.Context, i int, strategy string) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	if ctx.Err() != nil {
		c.firstInterrupted = min(c.firstInterrupted, i)
		return false
	}
	return c.result.Faults[strategy] == nil
}

// addError puts a strategy out for an error of its own, and returns any other.
func (c *comparer) addError(strategy string, err error) error {
	own, ok := errors.AsType[strategyError](err)
	if !ok {
		return err
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.result.Faults[strategy] = cmp.Or(c.result.Faults[strategy], own.error)
	return nil
}

func (c *comparer) addRun(i int, searches []*targetSearch) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, s := range searches {
		if s.log.result.Stop == StopInterrupted {
			c.firstInterrupted = min(c.firstInterrupted, i)
		}
		c.result.Curves[i].addTarget(s.log.curve)
		if i < len(c.strategies) && c.result.Failures == nil {
			c.result.Failures = s.log.result.Failures
		}
	}
}

// finish leaves out the seeds that are not whole, and the strategies that are out.
func (c *comparer) finish() *Comparison {
	result := &c.result
	if c.firstInterrupted < len(result.Curves) {
		wholeSeeds := c.firstInterrupted / len(c.strategies)
		result.Curves = result.Curves[:wholeSeeds*len(c.strategies)]
	}
	isOut := func(curve Curve) bool { return result.Faults[curve.Strategy] != nil }
	result.Curves = slices.DeleteFunc(result.Curves, isOut)
	result.Counts = c.session.progress.counts
	return result
}
