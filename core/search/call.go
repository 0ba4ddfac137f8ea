package search

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/attune/attune/core/space"
)

// A strategyError is the strategy's own fault, and did not come from its run.
type strategyError struct{ error }

func (e strategyError) Unwrap() error { return e.error }

// divideIntoCalls returns the searches that each call of the strategy makes.
func divideIntoCalls(strategy Strategy, searches []*targetSearch) [][]*targetSearch {
	if isJoint(strategy) {
		return [][]*targetSearch{searches}
	}
	return slices.Collect(slices.Chunk(searches, 1))
}

// callStrategy makes one call of Search, and records why each target stopped.
func callStrategy(ctx context.Context, strategy Strategy, searches []*targetSearch, offers *offerList) error {
	lastAnswer := time.Now()
	var members []Run
	for _, s := range searches {
		s.run.lastAnswer = &lastAnswer
		s.run.isJoint = isJoint(strategy)
		members = append(members, s.run)
	}
	share := offers.add
	if !isJoint(strategy) {
		share = func(string, []string, space.Point) error {
			return errors.New("only a joint strategy can share a point")
		}
	}
	runs := newRunSet(ctx, members, share)
	defer runs.close()
	run, err := runs.overAll()
	if err != nil {
		return err
	}
	switch first := searches[0]; {
	case isJoint(strategy) && (first.target.instances != nil || first.run.objectives > 1):
		return strategyError{errJointAlone}
	case first.target.instances != nil:
		first.log.race = newInstanceRace(first.run, first.target)
		err = first.log.race.search(ctx, strategy)
	default:
		err = searchByObjectives(ctx, run, strategy)
	}
	if err := recordStops(ctx, searches, err); err != nil {
		return err
	}
	for _, s := range searches {
		if err := s.log.metrics.check(); err != nil && s.log.result.Stop != StopInterrupted {
			return err
		}
	}
	return nil
}

// recordStops takes what Search returned. It returns an error unless every search came to a [Stop].
func recordStops(ctx context.Context, searches []*targetSearch, returned error) error {
	// A strategy cannot hide an error of its run by dropping it.
	for _, s := range searches {
		if s.run.err != nil && !isStopError(s.run.err) {
			return s.run.err
		}
	}
	var strategyStop error = stopError{StopConverged}
	switch {
	case returned == nil || isStopError(returned):
	case errors.Is(returned, StopExhausted):
		strategyStop = stopError{StopExhausted}
	case ctx.Err() == nil:
		return strategyError{returned}
	}
	for _, s := range searches {
		why := cmp.Or(s.run.err, context.Cause(ctx), strategyStop)
		stop, ok := errors.AsType[stopError](why)
		if !ok {
			return why
		}
		reason := stop.reason
		if reason == StopConverged && s.log.race == nil && s.run.tried.isExhausted() {
			reason = StopExhausted
		}
		s.log.result.Stop = reason
	}
	return nil
}
