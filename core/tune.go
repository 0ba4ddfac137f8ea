package core

import (
	"context"
	"errors"
	"fmt"
	"math"
	"sync"
	"time"
)

// A Config is one run.
type Config struct {
	// Workers are equal evaluators of one problem, and Description is what one
	// of them said of it.
	Workers     []Evaluator
	Description *Description
	Objective   Objective
	Strategy    Strategy
	Seed        uint64
	// Budget is the number of distinct points for each target, and Time the
	// limit on searching all of them. Zero means no limit.
	Budget int
	Time   time.Duration
	// Store, if set, keeps the trials and the winners.
	Store *Store
	// NoCache builds every proposal from scratch. VerifyCache does so beside
	// the cache, and fails on a difference.
	NoCache, VerifyCache bool
	// Reproducers, if set, is the folder for exports of failed points.
	Reproducers string
	// Interrupt, once closed, ends the searches; the best so far is still
	// confirmed and returned. Ending the context abandons the run instead.
	Interrupt <-chan struct{}
	// Observe, if set, is told of progress, one call at a time.
	Observe func(Event)
}

// A session is the state that the searches of a run share.
type session struct {
	Config
	mu     sync.Mutex
	counts Counts
}

// Tune searches every target and returns the winners.
func Tune(ctx context.Context, config Config) (*Result, error) {
	if len(config.Workers) == 0 {
		return nil, errors.New("a run needs at least one worker")
	}
	s := &session{Config: config}
	targets := config.Description.Targets
	result := &Result{Targets: make([]TargetResult, len(targets)), Checked: config.Description.Runs}
	searches := make([]*search, len(targets))
	for i := range targets {
		var err error
		if searches[i], err = s.newSearch(&targets[i], &result.Targets[i]); err != nil {
			return nil, err
		}
		s.observe(searches[i].event(nil), nil)
	}

	ctx, abort := context.WithCancelCause(ctx)
	defer abort(nil)
	hurry, interrupt := context.WithCancelCause(ctx)
	defer interrupt(nil)
	go func() {
		select {
		case <-config.Interrupt:
			interrupt(stopped{StopInterrupted})
		case <-hurry.Done():
		}
	}()
	err := inLanes(config.Workers, len(targets), abort, func(i int, l *lane) error {
		searches[i].lane = l
		limit := s.share(l.searched, len(targets)-i)
		if err := s.tuneTarget(ctx, hurry, searches[i], &targets[i], limit); err != nil {
			return fmt.Errorf("%s: %w", targets[i].Name, err)
		}
		return nil
	})
	if err == nil && result.Checked {
		err = checkTogether(ctx, config.Workers[0], searches)
	}
	if err == nil && config.Store != nil {
		err = config.Store.saveWinners(targets, config.Objective, result.Targets)
	}
	if err != nil {
		return nil, err
	}
	result.Counts = s.counts
	return result, nil
}

// share returns the time for a lane's next target: what the lane has left,
// divided by the rounds that the lanes need for the targets not yet started.
// Only searching counts, so that slow rebuilds cannot starve the last targets.
func (s *session) share(spent time.Duration, targets int) time.Duration {
	if s.Time == 0 {
		return math.MaxInt64
	}
	rounds := (targets + len(s.Workers) - 1) / len(s.Workers)
	// A lane can end up with one target more than its share, and no time left.
	least := s.Time * time.Duration(len(s.Workers)) / time.Duration(2*len(s.Description.Targets))
	return max((s.Time-spent)/time.Duration(rounds), min(least, s.Time/2))
}

func (s *session) newSearch(target *Target, result *TargetResult) (*search, error) {
	space, err := indexSpace(&target.Space)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", target.Name, err)
	}
	scorer, err := newScorer(s.Objective, s.Description.Metrics, target.Baseline)
	if err != nil {
		return nil, err
	}
	result.Name, result.Start = target.Name, target.Space.Start
	if target.Baseline != nil {
		cost, failure := scorer.cost(target.Baseline)
		if failure != nil {
			return nil, &SettingError{"objective." + s.Objective.direction(), fmt.Sprintf("must be a number, but for the baseline of %s, %s", target.Name, failure.Message)}
		}
		result.Baseline = &Score{Objective: scorer.Value(cost), Metrics: target.Baseline}
		result.Best = result.Baseline
	}
	budget := s.Budget
	if budget == 0 {
		budget = math.MaxInt
	}
	return &search{
		pipeline: &pipeline{target: target.Name, runs: s.Description.Runs, scorer: scorer, verify: s.VerifyCache},
		session:  s,
		space:    space,
		rng:      newRand(s.Seed, target.Name),
		result:   result,
		budget:   budget,
		tried:    map[Hash]struct{}{},
	}, nil
}

func (s *session) tuneTarget(ctx, hurry context.Context, run *search, target *Target, limit time.Duration) (err error) {
	if !s.NoCache {
		if run.cache, err = s.Store.openCache(target); err != nil {
			return err
		}
	}
	defer func() { run.cache, run.tried, run.finalists = nil, nil, nil }()
	searching, cancel := context.WithTimeoutCause(hurry, limit, stopped{StopTime})
	defer cancel()
	start := time.Now()
	if err := run.run(searching, s.Strategy); err != nil {
		return err
	}
	run.lane.searched += time.Since(start)
	run.result.Succeeded = len(run.finalists) > 0
	s.observe(run.event(nil), nil)
	return run.crown(ctx, hurry)
}

// observe counts a proposal, if there is one, and passes the event on.
func (s *session) observe(event Event, proposal *answer) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if proposal != nil {
		s.counts.add(*proposal)
	}
	if event.Counts = s.counts; s.Observe != nil {
		s.Observe(event)
	}
}
