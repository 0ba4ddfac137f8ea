package core

import (
	"context"
	"fmt"
	"math"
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

// Tune searches every target and returns the winners.
func Tune(ctx context.Context, config Config) (*Result, error) {
	s, err := newSession(ctx, config)
	if err != nil {
		return nil, err
	}
	result := &Result{Targets: make([]TargetResult, len(s.sites)), Checked: config.Description.Runs}
	searches := make([]*search, len(s.sites))
	for i, site := range s.sites {
		searches[i] = s.newSearch(site, s.Seed, &result.Targets[i])
		s.observe(searches[i].event(nil), nil)
	}

	ctx, hurry, abort := s.contexts(ctx)
	defer abort(nil)
	err = inLanes(s.Workers, len(searches), abort, func(i int, l *lane) error {
		searches[i].lane = l
		limit := s.share(l.searched, len(searches)-i)
		if err := s.tuneTarget(ctx, hurry, searches[i], s.sites[i], limit); err != nil {
			return fmt.Errorf("%s: %w", s.sites[i].Name, err)
		}
		return nil
	})
	if err == nil && result.Checked {
		err = checkTogether(ctx, s.Workers[0], searches)
	}
	if err == nil && config.Store != nil {
		err = config.Store.saveWinners(config.Description.Targets, config.Objective, result.Targets)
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

func (s *session) tuneTarget(ctx, hurry context.Context, run *search, site *site, limit time.Duration) (err error) {
	if run.cache, err = s.openCache(site, false); err != nil {
		return err
	}
	defer func() { run.cache, run.finalists = nil, nil }()
	defer run.close()
	searching, cancel := context.WithTimeoutCause(hurry, limit, stopped{StopTime})
	defer cancel()
	start := time.Now()
	if err := run.run(searching, s.Strategy); err != nil {
		return err
	}
	run.lane.searched += time.Since(start)
	run.result.Succeeded = len(run.finalists) > 0
	s.observe(run.event(nil), nil)
	if run.timer != nil {
		return run.race(ctx, hurry)
	}
	return run.crown(ctx, hurry)
}
