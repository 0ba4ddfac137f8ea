package search

import (
	"cmp"
	"errors"
	"slices"

	"github.com/attune/attune/core/eval"
	"github.com/attune/attune/core/stats"
	"github.com/attune/attune/core/timing"
)

// maxRacers is how many finalists of a timed search are raced.
const maxRacers = 4

// A finalRace finds the winner of a timed search. The best of many noisy trials is in
// part the luckiest, so one race picks among the finalists, and another, whose
// runs chose nothing, measures the pick beside the baseline.
type finalRace struct {
	*selector
	contexts contexts
}

func (f finalRace) run() error {
	racers, err := f.confirmFinalists()
	if err != nil {
		return err
	}
	if len(racers) > 1 {
		racers, err = f.race(racers)
		if err != nil {
			return err
		}
	}
	for _, pick := range racers {
		if f.log.result.Baseline == nil {
			err = f.runAlone(pick)
		} else {
			err = f.runAgainstBaseline(pick)
		}
		if err != nil || pick.Failure == nil {
			return err
		}
	}
	return nil
}

func (f finalRace) confirmFinalists() ([]*timing.Racer, error) {
	var racers []*timing.Racer
	for _, finalist := range f.log.finalists {
		if len(racers) == maxRacers {
			break
		}
		p := withoutDormant(finalist.Trial)
		metrics, failure, err := f.confirmer.confirm(f.contexts.run, p, finalist.Code)
		if err != nil {
			return nil, err
		}
		if failure == nil {
			racers = append(racers, &timing.Racer{Request: eval.Request{Target: f.target.Name, Point: p}, Static: metrics})
		} else if err := f.log.failures.addRejected(f.contexts.run, p, failure); err != nil {
			return nil, err
		}
	}
	return racers, nil
}

// runAlone makes the pick the winner, unless it fails.
func (f finalRace) runAlone(pick *timing.Racer) error {
	if _, err := f.race([]*timing.Racer{pick}); err != nil || pick.Failure != nil {
		return err
	}
	f.log.result.Best = f.scoreOf(pick)
	return nil
}

// runAgainstBaseline makes the pick the winner, unless it fails or does not clearly beat the baseline.
func (f finalRace) runAgainstBaseline(pick *timing.Racer) error {
	result := &f.log.result
	baseline := &timing.Racer{Request: eval.Request{Target: f.target.Name, Baseline: true}}
	baseline.Static = result.Baseline.Metrics
	both := []*timing.Racer{pick, baseline}
	if _, err := f.race(both); err != nil {
		return err
	}
	scorer := f.scorerFor(both)
	if _, unmet := scorer.Cost(baseline.Metrics()); unmet != nil {
		// The baseline met the requirement by luck, if at all, and cannot be the answer.
		result.Baseline = f.scoreOf(baseline)
		result.Best = nil
		f.fallback = nil
	}
	if pick.Failure != nil {
		return nil
	}

	for _, r := range both {
		for round, run := range r.Runs {
			r.Costs[round], _ = scorer.WithoutRequire().Cost(r.Static, run)
		}
	}
	gains := make([]float64, len(baseline.Costs))
	for round := range gains {
		gains[round] = baseline.Costs[round] - pick.Costs[round]
	}
	result.Race = &Race{Rounds: len(gains), Gain: stats.Median(gains), Interval: stats.MedianInterval(gains)}
	result.Baseline = f.scoreOf(baseline)
	result.Best = result.Baseline
	if result.Race.Interval[0] > 0 || f.fallback == nil {
		result.Best = f.scoreOf(pick)
	}
	return nil
}

// race times the racers side by side. It returns those that never failed and that meet
// what the objective requires, the best first.
func (f finalRace) race(racers []*timing.Racer) ([]*timing.Racer, error) {
	if err := f.runRounds(racers); err != nil {
		return nil, err
	}
	for _, r := range racers {
		if r.Baseline && r.Failure != nil {
			return nil, errors.New("the baseline failed in the final race: " + r.Failure.Error())
		}
	}
	scorer := f.scorerFor(racers)
	var passed []*timing.Racer
	for _, r := range racers {
		if r.Failure == nil && !r.Baseline {
			_, r.Failure = scorer.Cost(r.Metrics())
		}
		if r.Failure == nil {
			passed = append(passed, r)
		} else if err := f.log.failures.addRejected(f.contexts.run, r.Point, r.Failure); err != nil {
			return nil, err
		}
	}
	slices.SortStableFunc(passed, func(a, b *timing.Racer) int { return cmp.Compare(a.MedianCost(), b.MedianCost()) })
	return passed, nil
}

func (f finalRace) runRounds(racers []*timing.Racer) error {
	evaluator, err := f.pipeline.Evaluators.Acquire(f.contexts.run)
	if err != nil {
		return err
	}
	defer f.pipeline.Evaluators.Release(evaluator)
	race := timing.Race{
		Measure:   evaluator.Measure,
		Scorer:    f.target.scorer,
		Rand:      f.rng,
		Time:      f.log.limit.raceTime(),
		Interrupt: f.contexts.interrupt.Done(),
	}
	return race.Run(f.contexts.run, racers)
}

// scorerFor returns one that takes the baseline's metrics from this race, if the baseline ran in it.
func (f finalRace) scorerFor(racers []*timing.Racer) *eval.Scorer {
	for _, r := range racers {
		if r.Baseline {
			return f.target.scorer.WithBaseline(r.Metrics())
		}
	}
	return f.target.scorer
}

func (f finalRace) scoreOf(r *timing.Racer) *Score {
	objective := f.target.scorer.Objective
	score := &Score{
		Objective: objective.Value(r.MedianCost()),
		Metrics:   r.Metrics(),
		Interval:  medianInterval(objective, r.Costs),
	}
	if !r.Baseline {
		score.Point = &r.Point
	}
	return score
}
