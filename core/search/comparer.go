package search

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"sync"
	"time"

	"github.com/attune/attune/core/cache"
	"github.com/attune/attune/core/search/internal/pipeline"
	"github.com/attune/attune/core/space"
)

// roundingError is the share by which two measurements may differ without counting as noise.
const roundingError = 1e-9

// A comparer makes the runs of one comparison.
type comparer struct {
	session *session
	plan    Plan
	isNoisy bool
	// targets are those that are searched. caches has one for each, unless the objective is noisy.
	targets  []*targetState
	caches   []*cache.Cache
	entrants []*entrant
	sampler  *entrant

	// mu guards what follows, and the runs and faults of the entrants.
	mu       sync.Mutex
	failures []FailureGroup
	// foundNoise, once set, says how an objective that was taken to be steady proved not to be.
	foundNoise string
	// isChecked holds the picks that have been measured a second time, by target and point.
	isChecked map[checkedPick]bool
}

type checkedPick struct {
	target *targetState
	key    space.Hash
}

// A missingRun is an entrant's, by its place among the seeds.
type missingRun struct {
	*entrant
	index int
}

func newComparer(s *session, plan Plan, isNoisy bool) (*comparer, error) {
	c := &comparer{session: s, plan: plan, isNoisy: isNoisy, isChecked: map[checkedPick]bool{}}
	c.targets = slices.DeleteFunc(slices.Clone(s.targets), func(t *targetState) bool { return t.HeldOut })
	for _, named := range plan.Strategies {
		e := &entrant{NamedStrategy: named, firstSeed: s.Seed + named.SeedOffset, budget: s.Budget, time: plan.Time}
		e.runs = make([]*ComparedRun, plan.Seeds)
		c.entrants = append(c.entrants, e)
		if err := c.loadRuns(e); err != nil {
			return nil, err
		}
	}
	sampling := plan.Sampling
	c.sampler = &entrant{NamedStrategy: sampling.NamedStrategy, firstSeed: 1, isSampler: true}
	c.sampler.budget = sampling.Budget
	c.sampler.time = sampling.Time
	c.sampler.runs = make([]*ComparedRun, sampling.Runs)
	if err := c.loadRuns(c.sampler); err != nil {
		return nil, err
	}
	if isNoisy || len(c.missingRuns()) == 0 {
		return c, nil
	}
	for _, t := range c.targets {
		shared, err := s.openCache(t.scope())
		if err != nil {
			return nil, err
		}
		c.caches = append(c.caches, shared)
	}
	return c, nil
}

// missingRuns goes seed by seed, so that an interrupt leaves whole ones, each with a part of the sample.
func (c *comparer) missingRuns() []missingRun {
	var missing []missingRun
	for i := range max(c.plan.Seeds, len(c.sampler.runs)) {
		for _, e := range slices.Concat([]*entrant{c.sampler}, c.entrants) {
			if i < len(e.runs) && e.runs[i] == nil {
				missing = append(missing, missingRun{e, i})
			}
		}
	}
	return missing
}

// makeRun runs one strategy with one seed, on every target.
func (c *comparer) makeRun(contexts contexts, m missingRun, evaluators *pipeline.EvaluatorGroup) error {
	if contexts.interrupt.Err() != nil || !c.mayStart(m.entrant) {
		return nil
	}
	seed := m.firstSeed + uint64(m.index)
	var searches []*targetSearch
	for t := range c.targets {
		searches = append(searches, c.newSearch(t, m.entrant, seed, evaluators))
	}
	for _, call := range divideIntoCalls(m.Strategy, searches) {
		if err := callStrategy(contexts.interrupt, m.Strategy, call, c.session.offers); err != nil {
			return c.addError(m.entrant, fmt.Errorf("%s: %w", call[0].target.Name, err))
		}
	}
	wasInterrupted := func(s *targetSearch) bool { return s.log.result.Stop == StopInterrupted }
	if slices.ContainsFunc(searches, wasInterrupted) {
		return nil
	}
	run := ComparedRun{Curve: Curve{Seed: seed}}
	for _, s := range searches {
		if err := c.addTarget(contexts.run, &run, s, m.isSampler); err != nil {
			return err
		}
	}
	return c.addRun(m, run, searches)
}

func (c *comparer) newSearch(t int, e *entrant, seed uint64, evaluators *pipeline.EvaluatorGroup) *targetSearch {
	target := c.targets[t]
	s := c.session.newTargetSearch(target, seed)
	s.setEvaluators(evaluators)
	s.run.budget = cmp.Or(e.budget, math.MaxInt)
	if c.isNoisy {
		// In a shared cache, one lucky measurement would be every run's.
		off, _ := cache.ParseTiers(c.session.Without) // The recorder has checked them.
		s.pipeline.Cache = cache.New(off, nil)
	} else {
		s.pipeline.Cache = c.caches[t]
	}
	h := &history{pipeline: s.pipeline, seed: seed, isNoisy: c.isNoisy, limit: e.time / time.Duration(len(c.targets))}
	if target.replay.isNoisy() && !c.plan.Means {
		h.replay = target.replay
	}
	s.log.history = h
	return s
}

// mayStart is false for a strategy that is out, and once the runs have to begin again.
func (c *comparer) mayStart(e *entrant) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return e.fault == nil && c.foundNoise == ""
}

// addError puts a strategy out for an error of its own, and returns any other.
func (c *comparer) addError(e *entrant, err error) error {
	own, ok := errors.AsType[strategyError](err)
	if !ok || e.isSampler {
		return err
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	e.fault = cmp.Or(e.fault, own.error)
	return nil
}

// addTarget adds the search of one target to a run.
func (c *comparer) addTarget(ctx context.Context, run *ComparedRun, s *targetSearch, isSample bool) error {
	h := s.log.history
	// In a recording a failure is a fact, and with noise it is one more piece of luck.
	if s.target.replay == nil && !c.isNoisy {
		run.Causes = append(run.Causes, h.causes...)
	}
	if err := c.checkPick(ctx, s); err != nil {
		return err
	}
	if isSample && c.session.HasPopulations() {
		samples, err := h.samples(ctx)
		run.Samples = append(run.Samples, samples)
		return err
	}
	curve, err := c.curveOf(ctx, s)
	if err != nil {
		return err
	}
	if s.target.scorer.HasSeveral() {
		steps, err := h.frontSteps(ctx, len(curve.Costs))
		if err != nil {
			return err
		}
		run.Fronts = append(run.Fronts, steps)
	}
	run.Curve.addTarget(curve)
	return nil
}

func (c *comparer) curveOf(ctx context.Context, s *targetSearch) (*Curve, error) {
	if s.log.race != nil {
		return s.log.history.raceCurve(ctx, s.target, s.log.race.leads)
	}
	return s.log.history.curve(ctx)
}

// checkPick measures a search's best point a second time, if a program of the user's may hide noise in it.
func (c *comparer) checkPick(ctx context.Context, s *targetSearch) error {
	pick, ok := s.log.history.pick()
	if !ok || c.isNoisy || s.target.Recipe.IsZero() {
		return nil
	}
	key := checkedPick{s.target, pick.Key}
	c.mu.Lock()
	isChecked := c.isChecked[key]
	c.mu.Unlock()
	if isChecked {
		return nil
	}
	trial, err := s.pipeline.MeasureAfresh(ctx, pick.point, 1)
	if err != nil {
		return err
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.isChecked[key] = true
	again := trial.Cost
	if !math.IsInf(again, 1) && math.Abs(again-pick.Cost) > roundingError*math.Abs(again) {
		value := s.target.scorer.Value
		c.foundNoise = fmt.Sprintf("The objective is noisy: one point gave %.10g, then %.10g", value(pick.Cost), value(again))
	}
	return nil
}

func (c *comparer) addRun(m missingRun, run ComparedRun, searches []*targetSearch) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.foundNoise != "" {
		return nil
	}
	m.runs[m.index] = &run
	hasFailedWholly := false
	for _, s := range searches {
		_, hasPick := s.log.history.pick()
		hasFailedWholly = hasFailedWholly || !hasPick
		if c.failures == nil {
			c.failures = s.log.result.Failures
		}
	}
	if hasFailedWholly {
		return nil // The next comparison must be able to say why.
	}
	return m.save(run)
}
