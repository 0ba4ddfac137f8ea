package search

import (
	"cmp"
	"context"
	"math"
	"slices"
	"time"

	"github.com/attune/attune/core/eval"
	"github.com/attune/attune/core/search/internal/pipeline"
	"github.com/attune/attune/core/space"
)

// freshRuns is how often a noisy point is measured for its result, which is their median.
const freshRuns = 3

// A Sample is one trial of a comparison. The names of its fields are part of the store's format.
type Sample struct {
	Key space.Hash
	// Seen is the cost that the strategy was given, and Cost the true one as far as that is known.
	Seen, Cost float64
	// Seconds is the evaluator's time.
	Seconds float64
}

// A history keeps the trials of one search in a comparison, and turns them into a curve or a sample.
type history struct {
	pipeline *pipeline.Pipeline
	// replay is set if the strategy is to see a recording's repeats, which seed picks.
	replay *replay
	seed   uint64
	// isNoisy says that each measurement differs, so that only a fresh one tells how good a chosen point is.
	isNoisy bool
	// limit is the time that the search may spend, or 0.
	limit time.Duration

	trials []pastTrial
	// causes has those of the failures, once each.
	causes []eval.Cause
}

type pastTrial struct {
	Sample
	point space.Point
	spent time.Duration
	// seenCosts and costs are set if there are several objectives.
	seenCosts, costs []float64
}

// asSeen returns a job's trial as the strategy is to see it. A search that is in no comparison has a nil history.
func (h *history) asSeen(job *pipeline.Job) eval.Trial {
	if h == nil || h.replay == nil {
		return job.Trial.Trial
	}
	return h.replay.draw(job, h.seed)
}

// isOutOfTime reports whether a search that has spent so long must end.
func (h *history) isOutOfTime(spent time.Duration) bool {
	return h != nil && h.limit > 0 && spent >= h.limit
}

func (h *history) add(job *pipeline.Job, times TrialTimes, spent time.Duration) {
	seen := h.asSeen(job)
	sample := Sample{Key: job.Key, Seen: seen.Cost, Cost: job.Trial.Cost}
	sample.Seconds = (times.Build + times.Run).Seconds()
	h.trials = append(h.trials, pastTrial{sample, job.Point, spent, seen.Costs, job.Trial.Costs})
	if failure := job.Trial.Failure; failure != nil && !slices.Contains(h.causes, failure.Cause) {
		h.causes = append(h.causes, failure.Cause)
	}
}

// curve follows the point that the strategy would pick. A trial that ended after the time limit does not count.
func (h *history) curve(ctx context.Context) (*Curve, error) {
	curve := &Curve{Seen: math.Inf(1)}
	cost := math.Inf(1)
	for _, trial := range h.trials {
		if h.limit > 0 && trial.spent > h.limit {
			break
		}
		if trial.Seen < curve.Seen {
			curve.Seen = trial.Seen
			var err error
			cost, err = h.trueCost(ctx, trial)
			if err != nil {
				return nil, err
			}
		}
		curve.addTrial(cost, trial.spent)
	}
	return curve, nil
}

// raceCurve follows the leader of a race, with its mean on the instances that are held out, or else on all.
func (h *history) raceCurve(ctx context.Context, t *targetState, leads []lead) (*Curve, error) {
	instances := t.instances.HeldOut
	if instances == nil {
		instances = t.instances.Training
	}
	curve := &Curve{}
	cost := math.Inf(1)
	for i, trial := range h.trials {
		if h.limit > 0 && trial.spent > h.limit {
			break
		}
		for ; len(leads) > 0 && leads[0].runs <= i+1; leads = leads[1:] {
			j, err := judgeOn(ctx, h.pipeline, t, leads[0].point, instances)
			if err != nil {
				return nil, err
			}
			cost = j.mean()
		}
		curve.addTrial(cost, trial.spent)
	}
	curve.Seen = cost
	return curve, nil
}

// samples returns all trials, each with its true cost.
func (h *history) samples(ctx context.Context) ([]Sample, error) {
	var samples []Sample
	for _, trial := range h.trials {
		if !math.IsInf(trial.Seen, 1) {
			var err error
			trial.Cost, err = h.trueCost(ctx, trial)
			if err != nil {
				return nil, err
			}
		}
		samples = append(samples, trial.Sample)
	}
	return samples, nil
}

func bySeen(a, b pastTrial) int { return cmp.Compare(a.Seen, b.Seen) }

func (h *history) trueCost(ctx context.Context, trial pastTrial) (float64, error) {
	if !h.isNoisy {
		return trial.Cost, nil
	}
	again, err := h.pipeline.MeasureAfresh(ctx, trial.point, freshRuns)
	return again.Cost, err
}

// pick returns the trial that looked best, or false if none succeeded.
func (h *history) pick() (pastTrial, bool) {
	if len(h.trials) == 0 {
		return pastTrial{}, false
	}
	best := slices.MinFunc(h.trials, bySeen)
	return best, !math.IsInf(best.Seen, 1)
}
