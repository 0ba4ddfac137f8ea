package core

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/attune/attune/core/stats"
)

const (
	maxRacers = 4
	// A heat has minRounds, the fewest that give an interval at 95%, and goes on
	// to maxRounds while it is younger than heatTime.
	minRounds, maxRounds = 6, 30
	heatTime             = 10 * time.Second
)

// A racer is a finalist or the baseline, with its runs in the current heat.
type racer struct {
	Request
	static  Metrics
	runs    []Metrics
	costs   []float64
	failure *Failure
}

// race finds the winner of a timed search. The best of many noisy trials is in
// part the luckiest, so one heat picks among the finalists, and another, whose
// runs chose nothing, measures the pick beside the baseline.
func (s *search) race(ctx, hurry context.Context) error {
	var racers []*racer
	for _, finalist := range s.finalists {
		if len(racers) == maxRacers {
			break
		}
		p := withoutDormant(finalist)
		metrics, err := s.confirm(ctx, p, finalist.code)
		if failure, failed := errors.AsType[*Failure](err); failed {
			err = s.reject(ctx, p, failure)
		} else if err == nil {
			racers = append(racers, &racer{Request: Request{Target: s.target, Point: p}, static: metrics})
		}
		if err != nil {
			return err
		}
	}
	if len(racers) > 1 {
		var err error
		if racers, err = s.heat(ctx, hurry, racers); err != nil {
			return err
		}
	}
	for _, pick := range racers {
		final := []*racer{pick}
		if s.result.Baseline != nil {
			final = append(final, &racer{Request: Request{Target: s.target, Baseline: true}, static: s.result.Baseline.Metrics})
		}
		if _, err := s.heat(ctx, hurry, final); err != nil {
			return err
		}
		if len(final) > 1 && s.judgeOf(final).unmet(final[1]) != nil {
			// The baseline met the requirement by luck, if at all, and cannot be the answer.
			s.result.Baseline = s.scoreOf(final[1])
			s.result.Best = nil
			s.site.fallback = nil
		}
		if pick.failure == nil {
			s.award(final)
			break
		}
	}
	return nil
}

// judgeOf returns the scorer for a heat. If the baseline ran in it, the objective and its
// requirement use the baseline's metrics of this heat.
func (s *search) judgeOf(racers []*racer) *scorer {
	judge := *s.scorer
	for _, r := range racers {
		if r.Baseline {
			judge.baseline = r.metrics()
		}
	}
	return &judge
}

// unmet returns the failure of a racer whose medians break what the objective requires.
func (s *scorer) unmet(r *racer) *Failure {
	_, failure := s.cost(r.metrics())
	return failure
}

// metrics returns those that would be reported for the racer.
func (r *racer) metrics() Metrics {
	metrics := maps.Clone(r.static)
	maps.Copy(metrics, medians(r.runs))
	return metrics
}

// award gives the target to the first of a final, unless the second is the
// baseline and was not clearly beaten.
func (s *search) award(final []*racer) {
	if len(final) > 1 {
		rescaled := s.judgeOf(final).lenient()
		for _, r := range final {
			for round, run := range r.runs {
				r.costs[round], _ = rescaled.cost(r.static, run)
			}
		}
	}
	pick := final[0]
	best := s.scoreOf(pick)
	if best.Point = &pick.Point; len(final) == 1 {
		s.result.Best = best
		return
	}
	gains := slices.Clone(final[1].costs)
	for round := range gains {
		gains[round] -= pick.costs[round]
	}
	gain := Interval(stats.MedianInterval(gains))
	s.result.Race = &Race{Rounds: len(gains), Gain: stats.Median(gains), Interval: gain}
	s.result.Baseline = s.scoreOf(final[1])
	if s.result.Best = s.result.Baseline; gain[0] > 0 || s.site.fallback == nil {
		s.result.Best = best
	}
}

func (s *search) scoreOf(r *racer) *Score {
	interval := s.scorer.interval(stats.MedianInterval(r.costs))
	return &Score{Objective: s.scorer.Value(stats.Median(r.costs)), Metrics: r.metrics(), Interval: &interval}
}

// heat runs the racers once a round, in a new order each time, so that drift
// falls on all alike. It returns those that never failed and that meet the
// objective's requirement, the best first.
func (s *search) heat(ctx, hurry context.Context, racers []*racer) ([]*racer, error) {
	racers = slices.Clone(racers)
	if err := s.runRounds(ctx, hurry, racers); err != nil {
		return nil, err
	}
	for _, r := range racers {
		if r.failure != nil && r.Baseline {
			return nil, errors.New("the baseline failed in the final race: " + r.failure.Error())
		}
	}
	judge := s.judgeOf(racers)
	for _, r := range racers {
		if r.failure == nil && !r.Baseline {
			r.failure = judge.unmet(r)
		}
		if r.failure != nil {
			if err := s.reject(ctx, r.Point, r.failure); err != nil {
				return nil, err
			}
		}
	}
	racers = slices.DeleteFunc(racers, func(r *racer) bool { return r.failure != nil })
	slices.SortStableFunc(racers, func(a, b *racer) int { return cmp.Compare(stats.Median(a.costs), stats.Median(b.costs)) })
	return racers, nil
}

func (s *search) runRounds(ctx, hurry context.Context, racers []*racer) error {
	worker, err := s.lane.take(ctx)
	if err != nil {
		return err
	}
	defer s.lane.give(worker)
	unlock, err := LockMachine(ctx, true)
	if err != nil {
		return err
	}
	defer unlock()
	for _, r := range racers {
		r.runs, r.costs = nil, nil
		r.Timing = true
		// One cold run would widen the interval so much that no gain could be shown.
		if _, err := worker.Measure(ctx, r.Request); err != nil {
			r.failure, err = blame(ctx, err)
			if err != nil {
				return err
			}
		}
	}
	for round, start := 0, time.Now(); round < minRounds || round < maxRounds && time.Since(start) < heatTime && hurry.Err() == nil; round++ {
		for _, i := range s.rng.Perm(len(racers)) {
			r := racers[i]
			if r.failure != nil {
				continue
			}
			metrics, err := worker.Measure(ctx, r.Request)
			if err == nil {
				var cost float64
				cost, r.failure = s.scorer.lenient().cost(r.static, metrics)
				r.runs, r.costs = append(r.runs, metrics), append(r.costs, cost)
			} else if r.failure, err = blame(ctx, err); err != nil {
				return err
			}
		}
	}
	return nil
}
