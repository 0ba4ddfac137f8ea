package core

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"sync"

	"github.com/attune/attune/core/usage"
)

// A session is the state that the searches of a run, or of a comparison, share.
type session struct {
	Config
	sites  []*site
	off    tiers
	mu     sync.Mutex
	counts Counts
	// shared holds what a joint strategy has offered, by group.
	shared []*sharing
	// journal is nil without a store.
	journal *journal
	// generation is nil without a store, or if every fingerprint covers all.
	generation *generation
}

// A site is a target that is ready to be searched.
type site struct {
	*Target
	space    *Space
	scorer   *scorer
	timed    bool
	baseline *Score
	// fallback is the baseline, if that meets what the objective requires.
	fallback *Score
	// goal is the cost of the target's Goal, or -Inf.
	goal float64
}

// newSession returns one whose generation the caller must close.
func newSession(ctx context.Context, config Config) (*session, error) {
	if len(config.Workers) == 0 {
		return nil, errors.New("a run needs at least one worker")
	}
	s := &session{Config: config}
	var err error
	if s.off, err = tiersOf(s.Without); err != nil {
		return nil, err
	}
	if s.Description.Serial {
		s.Workers = s.Workers[:1]
	}
	s.generation, err = openGeneration(config)
	if err != nil {
		return nil, errors.Join(err, s.generation.close(false))
	}
	for i := range s.Description.Targets {
		site, err := s.newSite(ctx, &s.Description.Targets[i])
		if err != nil {
			_ = s.generation.close(false) // The first error says more.
			return nil, fmt.Errorf("%s: %w", s.Description.Targets[i].Name, err)
		}
		s.sites = append(s.sites, site)
	}
	return s, nil
}

func (s *session) newSite(ctx context.Context, target *Target) (t *site, err error) {
	t = &site{Target: target, goal: math.Inf(-1)}
	if t.space, err = NewSpace(target.Space); err != nil {
		return nil, err
	}
	if t.scorer, err = newScorer(s.Objective, s.Description, target.Baseline != nil || target.RunsBaseline); err != nil {
		return nil, err
	}
	t.scorer.standIns = target.StandIns
	t.timed = slices.ContainsFunc(s.Description.Timed, func(name string) bool { return t.scorer.uses[name] })
	if t.scorer.baseline = target.Baseline; target.RunsBaseline {
		if t.scorer.baseline, err = s.measureBaseline(ctx, t); err != nil {
			return nil, err
		}
	}
	if metrics := t.scorer.baseline; metrics != nil {
		cost, failure := t.scorer.lenient().cost(metrics)
		if failure != nil {
			return nil, usage.KeyErrorf("objective."+s.Objective.direction(), "must be a number, but for the baseline of %s, %s", target.Name, failure.Message)
		}
		t.baseline = &Score{Objective: t.scorer.Value(cost), Metrics: metrics}
		if _, failure := t.scorer.cost(metrics); failure == nil {
			t.fallback = t.baseline
		}
	}
	// A goal that lacks a metric of the objective says nothing about it.
	if cost, failure := t.scorer.cost(target.Goal); failure == nil && target.Goal != nil && (t.baseline == nil || cost < t.scorer.Value(t.baseline.Objective)) {
		t.goal = cost
	}
	return t, nil
}

// measureBaseline goes through the cache, so that a run replays with the costs
// that it first had.
func (s *session) measureBaseline(ctx context.Context, t *site) (metrics Metrics, err error) {
	pl := s.newPipeline(t)
	pl.baseline = true
	if pl.cache, err = s.openCache(t, true); err != nil {
		return nil, err
	}
	if t.timed {
		// The objective may need the baseline, so the repeats watch a time alone.
		first := s.Description.Timed[slices.IndexFunc(s.Description.Timed, func(name string) bool { return t.scorer.uses[name] })]
		pl.timer.scorer = t.scorer.only(first)
	}
	o, _, err := pl.resolve(ctx, s.Workers[0], Point{}, Point{}.Hash())
	if err != nil {
		return nil, err
	} else if o.Failure != nil {
		return nil, errors.New("the baseline failed: " + o.Failure.Error())
	}
	return o.metrics(), nil
}

// openCache returns nil if the cache is off.
func (s *session) openCache(t *site, ofBaseline bool) (*cache, error) {
	if s.NoCache {
		return nil, nil
	}
	return s.Store.openCache(s.scopeOf(t, ofBaseline), t.Target, s.generation)
}

// scopeOf keeps times apart by objective, which decided how often each point ran, and by the
// kind of machine.
func (s *session) scopeOf(t *site, ofBaseline bool) []byte {
	var conditions []string
	if t.timed {
		conditions = append(conditions, s.Objective.String(), MachineKind())
	}
	if ofBaseline {
		conditions = append(conditions, "baseline")
	}
	if s.off.has(tierInferred) {
		// Stored trials may have been inferred, and so never run.
		conditions = append(conditions, "not inferred")
	}
	if id := s.generation.of(t.Target); id != "" {
		conditions = append(conditions, id)
	}
	return scope(t.Target, conditions...)
}

func (s *session) newPipeline(t *site) *pipeline {
	pl := &pipeline{target: t.Name, runs: s.Description.Runs, onlyRuns: s.Description.OnlyRuns, noisy: s.Description.Timed, scorer: t.scorer, verify: s.VerifyCache, off: s.off, pool: s.Pool}
	pl.generation = s.generation
	if t.timed {
		pl.timer = &timer{scorer: t.scorer, leader: math.Inf(1)}
	}
	return pl
}

func (s *session) newSearch(t *site, seed uint64, result *TargetResult) *search {
	*result = TargetResult{Name: t.Name, Start: t.space.Start, Baseline: t.baseline, Best: t.fallback, Group: t.Group, HeldOut: t.HeldOut, StandIns: t.StandIns}
	baseline := math.NaN()
	if t.baseline != nil {
		baseline = t.scorer.Value(t.baseline.Objective)
	}
	run := &search{pipeline: s.newPipeline(t), ledger: newLedger(t.space, seed, t.Name, cmp.Or(s.Budget, math.MaxInt), baseline), session: s, site: t, result: result, until: math.MaxInt, confirmed: map[Hash]Metrics{}}
	if run.group = t.Group; t.baseline != nil {
		run.widenFront(t.baseline.Metrics, nil)
	}
	return run
}

// contexts returns one that abort ends, and one that an interrupt ends too.
func (s *session) contexts(parent context.Context) (ctx, hurry context.Context, abort context.CancelCauseFunc) {
	ctx, abort = context.WithCancelCause(parent)
	hurry, interrupt := context.WithCancelCause(ctx)
	go func() {
		select {
		case <-s.Interrupt:
		case <-hurry.Done():
		}
		interrupt(stopped{StopInterrupted})
	}()
	return ctx, hurry, abort
}

// isInterrupted reports whether the user has cut the run short.
func (s *session) isInterrupted() bool {
	select {
	case <-s.Interrupt:
		return true
	default:
		return false
	}
}

// observe counts a proposal, if there is one, and passes the event on.
func (s *session) observe(event Event, proposal *job) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if proposal != nil {
		s.counts.add(proposal)
	}
	if event.Counts = s.counts; s.Observe != nil {
		s.Observe(event)
	}
}
