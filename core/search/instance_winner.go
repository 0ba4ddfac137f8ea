package search

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/attune/attune/core/eval"
	"github.com/attune/attune/core/search/internal/pipeline"
	"github.com/attune/attune/core/space"
	"github.com/attune/attune/core/stats"
)

// A judgement is a point's result on some instances, outside the budget.
type judgement struct {
	costs []float64
	// metrics has the mean of each.
	metrics eval.Metrics
	failure *eval.Failure
}

// mean is +Inf after a failure.
func (j judgement) mean() float64 {
	if j.failure != nil {
		return math.Inf(1)
	}
	return stat.Mean(j.costs, nil)
}

// judgeOn runs a point on each of some instances.
func judgeOn(
	ctx context.Context, pl *pipeline.Pipeline, t *targetState, p space.Point, instances []space.Value,
) (judgement, error) {
	j := judgement{metrics: eval.Metrics{}}
	var jobs []*pipeline.Job
	for _, instance := range instances {
		run := p.With(eval.InstanceParam, instance)
		if err := t.space.Check(run); err != nil {
			j.failure = &eval.Failure{Cause: eval.CauseRun, Message: err.Error()}
			return j, nil
		}
		jobs = append(jobs, pl.NewJob(run, t.space.Normalize(run)))
	}
	if err := pl.RunBatch(ctx, jobs, func() bool { return true }); err != nil {
		return j, err
	}
	for i, job := range jobs {
		if failure := job.Trial.Failure; failure != nil {
			onInstance := *failure
			onInstance.Message = "on the instance " + instances[i].String() + ": " + failure.Message
			j.failure = &onInstance
		}
		j.costs = append(j.costs, job.Trial.Cost)
		for name, value := range job.Trial.Metrics {
			j.metrics[name] += value / float64(len(jobs))
		}
	}
	return j, nil
}

// selectOnInstances judges the leader of the race, beside the first start, on the instances that are held out or
// else on those that were in play. If it fails there, the next finalist is judged.
func (s *selector) selectOnInstances(ctx context.Context) error {
	race := s.log.race
	if race == nil || race.leader() == nil {
		return nil
	}
	result := &s.log.result
	result.Succeeded = true
	instances := s.target.instances.HeldOut
	result.Instances = &InstanceResult{
		Points: len(race.raced), Training: len(race.instances), Raced: len(race.leader().costs), HeldOut: len(instances),
	}
	if instances == nil {
		instances = race.instances[:result.Instances.Raced]
	}
	baseline, err := s.judgeStart(ctx, instances)
	if err != nil {
		return err
	}
	for _, leader := range race.finalists() {
		j, err := judgeOn(ctx, s.pipeline, s.target, leader.Point, instances)
		if err != nil {
			return err
		}
		if j.failure == nil {
			s.acceptOnInstances(leader.Point, j, baseline)
			return nil
		}
		if err := s.log.failures.addRejected(ctx, leader.Point, j.failure); err != nil {
			return err
		}
	}
	return nil
}

// finalists returns the leaders, the latest first, and then the best of the others that have not failed.
func (r *instanceRace) finalists() []*runner {
	finalists := slices.Clone(r.leaders)
	slices.Reverse(finalists)
	for _, one := range slices.SortedStableFunc(slices.Values(r.raced), byEstimate) {
		if one.Failure == nil && !slices.Contains(finalists, one) {
			finalists = append(finalists, one)
		}
	}
	return finalists[:min(len(finalists), maxFinalists)]
}

// judgeStart makes the first start the baseline. It returns nil if there is none, or if that has ever failed.
func (s *selector) judgeStart(ctx context.Context, instances []space.Value) (*judgement, error) {
	starts := s.target.pointSpace.Starts
	if len(starts) == 0 || s.log.race.runners[starts[0].Hash()].Failure != nil {
		return nil, nil
	}
	j, err := judgeOn(ctx, s.pipeline, s.target, starts[0], instances)
	if err != nil || j.failure != nil {
		return nil, err
	}
	s.log.result.Baseline = &Score{Objective: s.target.scorer.Value(j.mean()), Metrics: j.metrics}
	s.log.result.Best = &Score{Objective: s.log.result.Baseline.Objective, Metrics: j.metrics, Point: &starts[0]}
	return &j, nil
}

func (s *selector) acceptOnInstances(p space.Point, j judgement, baseline *judgement) {
	result := &s.log.result
	if baseline == nil || j.mean() < baseline.mean() {
		result.Best = &Score{Objective: s.target.scorer.Value(j.mean()), Metrics: j.metrics, Point: &p}
	}
	if baseline == nil || len(j.costs) < 2 {
		return
	}
	var gains []float64
	for i, cost := range j.costs {
		gains = append(gains, baseline.costs[i]-cost)
	}
	result.Instances.Gain = &Gain{Mean: stat.Mean(gains, nil), Interval: stats.MeanInterval(gains)}
}
