package timing

import (
	"context"
	"maps"
	"math/rand/v2"
	"time"

	"github.com/attune/attune/core/eval"
	"github.com/attune/attune/core/stats"
)

// A race has minRounds, the fewest that give an interval at 95%, and goes on
// to MaxRounds while it is younger than its Time, which is usually RaceTime.
const (
	minRounds = 6
	MaxRounds = 30
	RaceTime  = 10 * time.Second
)

// A Racer is a point or the baseline, with its runs in the last race.
type Racer struct {
	eval.Request
	// Static holds the metrics of its build.
	Static eval.Metrics
	// Runs and Costs have an entry for each round.
	Runs  []eval.Metrics
	Costs []float64
	// Failure, once set, takes it out of the race.
	Failure *eval.Failure
}

// Metrics returns those of the build, and the medians of the runs.
func (r *Racer) Metrics() eval.Metrics {
	metrics := maps.Clone(r.Static)
	maps.Copy(metrics, medians(r.Runs))
	return metrics
}

// MedianCost returns that of the runs.
func (r *Racer) MedianCost() float64 { return stats.Median(r.Costs) }

// A Race runs several racers once a round, in a new order each time, so that drift falls on all alike.
type Race struct {
	Measure MeasureFunc
	Scorer  *eval.Scorer
	Rand    *rand.Rand
	Time    time.Duration
	// Interrupt, once closed, ends the race after the fewest rounds.
	Interrupt <-chan struct{}
}

// Run takes the machine alone, and replaces the runs of the racers.
func (race Race) Run(ctx context.Context, racers []*Racer) error {
	unlock, err := LockMachine(ctx, true)
	if err != nil {
		return err
	}
	defer unlock()
	for _, r := range racers {
		if err := race.warmUp(ctx, r); err != nil {
			return err
		}
	}
	start := time.Now()
	for round := 0; race.goesOn(round, start); round++ {
		for _, i := range race.Rand.Perm(len(racers)) {
			if err := race.runOnce(ctx, racers[i]); err != nil {
				return err
			}
		}
	}
	return nil
}

func (race Race) goesOn(round int, start time.Time) bool {
	if round < minRounds {
		return true
	}
	select {
	case <-race.Interrupt:
		return false
	default:
		return round < MaxRounds && time.Since(start) < race.Time
	}
}

// warmUp is needed because one cold run would widen the interval so much that no gain could be shown.
func (race Race) warmUp(ctx context.Context, r *Racer) error {
	r.Runs = nil
	r.Costs = nil
	r.Timing = true
	_, err := race.Measure(ctx, r.Request)
	if err != nil {
		r.Failure, err = eval.FailureOf(ctx, err)
	}
	return err
}

func (race Race) runOnce(ctx context.Context, r *Racer) error {
	if r.Failure != nil {
		return nil
	}
	metrics, err := race.Measure(ctx, r.Request)
	if err != nil {
		r.Failure, err = eval.FailureOf(ctx, err)
		return err
	}
	cost, failure := race.Scorer.WithoutRequire().Cost(r.Static, metrics)
	r.Runs = append(r.Runs, metrics)
	r.Costs = append(r.Costs, cost)
	r.Failure = failure
	return nil
}
