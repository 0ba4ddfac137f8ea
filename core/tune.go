package core

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/attune/attune/core/usage"
)

// A Config is one run.
type Config struct {
	// Workers are equal evaluators of one problem, and Description is what one
	// of them said of it.
	Workers     []Evaluator
	Description *Description
	// Pool, if set, takes the trials. Workers are left the baseline and the winners.
	Pool Pool
	// Label is what the store is to say of the run. A comparison without one is not listed.
	Label     Label
	Objective Objective
	Strategy  Strategy
	Seed      uint64
	// Budget is the number of distinct points for each target. TotalBudget and Time
	// limit the search of all of them, and go where they earn most; a joint
	// strategy gets an equal budget for each. Zero means no limit.
	Budget, TotalBudget int
	Time                time.Duration
	// Store, if set, keeps the trials and the winners.
	Store *Store
	// NoCache builds every proposal from scratch. VerifyCache does so beside
	// the cache, and fails on a difference.
	NoCache, VerifyCache bool
	// Without names those of [Tiers] that the cache is not to use.
	Without []string
	// Reproducers, if set, is the folder for exports of failed points.
	Reproducers string
	// Interrupt, once closed, ends the searches; the best so far is still
	// confirmed and returned. Ending the context abandons the run instead.
	Interrupt <-chan struct{}
	// Observe, if set, is told of progress, one call at a time.
	Observe func(Event)
	// Notify, if set, is given sentences for the user, such as why stored trials are not used.
	Notify func(string)

	// newGeneration keeps the run from joining an earlier one.
	newGeneration bool
}

// Tune searches every target and returns the winners. If a winner that was replayed from the
// store gives another result when it runs again, Tune drops those trials and searches once more.
func Tune(ctx context.Context, config Config) (*Result, error) {
	s, err := newSession(ctx, config)
	if err != nil {
		return nil, err
	}
	defer func() { _ = s.generation.close(false) }() // It is still open only after another error.
	result, err := s.tune(ctx)
	if !errors.Is(err, errStale) {
		return result, err
	}
	if err := s.generation.drop(); err != nil {
		return nil, err
	}
	s.generation.notify("Measuring again: " + provedStale + ".")
	config.newGeneration = true // It replays nothing, and so cannot prove stale in turn.
	return Tune(ctx, config)
}

func (s *session) tune(ctx context.Context) (_ *Result, err error) {
	if s.Description.Checks {
		if err := s.check(ctx, nil); err != nil {
			return nil, usage.KeyErrorf("evaluator.check", "%s", "fails on the baseline: "+err.Error())
		}
	}
	if s.journal, err = s.openJournal(false); err != nil {
		return nil, err
	}
	result := &Result{Targets: make([]TargetResult, len(s.sites)), Checked: s.Description.Runs || s.Description.Checks}
	searches := make([]*search, len(s.sites))
	for i, site := range s.sites {
		if searches[i] = s.newSearch(site, s.Seed, &result.Targets[i]); site.HeldOut {
			result.Targets[i].Stop = StopConverged
		}
		s.observe(searches[i].event(nil), nil)
	}

	ctx, hurry, abort := s.contexts(ctx)
	defer abort(nil)
	if err := s.search(ctx, hurry, abort, slices.DeleteFunc(slices.Clone(searches), func(run *search) bool { return run.site.HeldOut })); err != nil {
		return nil, err
	}
	reducing, cancel := s.reducing(hurry)
	defer cancel()
	err = s.inLanes(math.MaxInt, len(searches), abort, func(i int, l *lane) error { return searches[i].finish(ctx, hurry, reducing, l) })
	if err == nil {
		err = s.checkTogether(ctx, searches)
	}
	for _, offer := range s.shared {
		result.Shared = append(result.Shared, Shared{offer.group, offer.point, offer.summary(searches, false), offer.summary(searches, true)})
	}
	if err != nil {
		return nil, err
	}
	if err := s.saveResult(result); err != nil {
		return nil, err
	}
	result.Counts = s.counts
	return result, s.journal.close(result)
}

func (s *session) saveResult(result *Result) error {
	if s.Store == nil {
		return nil
	}
	s.generation.settle()
	if err := s.generation.close(!s.isInterrupted()); err != nil {
		return err
	}
	targets := s.Description.Targets
	if err := s.Store.saveWinners(targets, s.generation, s.Objective, result.Targets); err != nil {
		return err
	}
	return s.Store.saveShared(targets, s.generation, s.Objective, result.Shared)
}

// reducing limits the time that the winners of a run with a time limit take to reduce.
func (s *session) reducing(hurry context.Context) (context.Context, context.CancelFunc) {
	if s.Time == 0 {
		return context.WithCancel(hurry)
	}
	return context.WithTimeout(hurry, max(s.Time/10, 15*time.Second))
}

// partiesOf divides searches into those that one call of Search makes.
func partiesOf(strategy Strategy, searches []*search) [][]*search {
	if isJoint(strategy) {
		return [][]*search{searches}
	}
	return slices.Collect(slices.Chunk(searches, 1))
}

func (s *session) search(ctx, hurry context.Context, abort func(error), searches []*search) error {
	searching, cancel := context.WithTimeoutCause(hurry, cmp.Or(s.Time, math.MaxInt64), stopped{StopTime})
	defer cancel()
	parties := partiesOf(s.Strategy, searches)
	if len(parties) > 1 && (s.Time > 0 || s.TotalBudget > 0) {
		return s.takeTurns(searching, abort, searches)
	}
	for i := 0; s.TotalBudget > 0 && i < len(searches); i++ {
		searches[i].budget = min(searches[i].budget, (s.TotalBudget+len(searches)-1-i)/len(searches))
	}
	return s.inLanes(math.MaxInt, len(parties), abort, func(i int, l *lane) error {
		for _, run := range parties[i] {
			run.lane = l
		}
		if err := s.searchParty(searching, parties[i]); err != nil || len(parties) == 1 {
			return err
		}
		// The lane's workers still hold this target's states.
		return parties[i][0].finish(ctx, hurry, hurry, l)
	})
}

func (s *session) searchParty(ctx context.Context, party []*search) (err error) {
	for _, run := range party {
		defer run.close()
		if run.cache, err = s.openCache(run.site, false); err != nil {
			return err
		}
	}
	if err := searchTogether(ctx, s.Strategy, party); err != nil && len(party) == 1 {
		return fmt.Errorf("%s: %w", party[0].target, err)
	} else if err != nil {
		return err
	}
	for _, run := range party {
		s.observe(run.event(nil), nil)
	}
	return nil
}

// finish finds the target's winner, once.
func (s *search) finish(ctx, hurry, reducing context.Context, l *lane) (err error) {
	if s.finished {
		return nil
	}
	defer func() { s.cache, s.finalists, s.finished = nil, nil, true }()
	if s.lane = l; s.site.HeldOut {
		s.cache, err = s.session.openCache(s.site, false)
	}
	if s.timer != nil {
		s.timer.once = !s.site.HeldOut
	}
	if err == nil && (s.joint || s.site.HeldOut) {
		err = s.judge(ctx, hurry)
	}
	switch s.result.Succeeded = len(s.finalists) > 0; {
	case err != nil:
	case s.timer != nil:
		err = s.race(ctx, hurry)
	default:
		err = s.crown(ctx, reducing)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", s.target, err)
	}
	return nil
}
