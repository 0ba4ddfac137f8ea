package search

import (
	"cmp"
	"context"
	"math"

	"github.com/attune/attune/core/eval"
	"github.com/attune/attune/core/search/internal/pipeline"
	"github.com/attune/attune/core/space"
)

// A proposalQueue holds the points of one call of Evaluate. It records their trials in the order of
// their proposal, as if each had waited for the one before, so that the order in which evaluators
// finish changes nothing.
type proposalQueue struct {
	run *targetRun
	// jobs are those that are not yet recorded, and trials are the results of the others.
	jobs   []*pipeline.Job
	trials []eval.Trial
	// err is the first from recording a trial.
	err error
}

// advance answers the first jobs: all of them, unless the budget or the turn ends, or one passes a limit.
func (q *proposalQueue) advance(ctx context.Context) error {
	q.err = nil
	batchErr := q.run.pipeline.RunBatch(ctx, q.affordable(), func() bool { return q.recordDone(ctx, false) })
	// After an error, the work that was done is still kept.
	q.recordDone(ctx, batchErr != nil)
	return cmp.Or(q.err, batchErr)
}

// affordable returns the first jobs that the run has budget for, without those that are pruned.
func (q *proposalQueue) affordable() []*pipeline.Job {
	r := q.run
	var jobs []*pipeline.Job
	newKeys := map[space.Hash]bool{}
	for _, job := range q.jobs {
		isOld := r.tried.has(job.Key)
		isFree := r.isJoint && (isOld || newKeys[job.Key])
		if len(newKeys) == r.allowance() && !isFree {
			break
		}
		if isOld {
			jobs = append(jobs, job)
		} else if !r.Pruned(job.Point) {
			jobs = append(jobs, job)
			newKeys[job.Key] = true
		}
	}
	return jobs
}

// recordDone goes on until it meets a job that is not done, or else skips such jobs.
// It reports whether more trials are wanted.
func (q *proposalQueue) recordDone(ctx context.Context, skipUndone bool) bool {
	r := q.run
	for len(q.jobs) > 0 {
		job := q.jobs[0]
		isOld := r.tried.has(job.Key)
		isFree := r.isJoint && isOld
		switch {
		case r.allowance() == 0 && !isFree:
			return false
		case !isOld && r.Pruned(job.Point):
			r.repeats++
			q.trials = append(q.trials, prunedTrial(job.Point))
		case job.Done:
			q.trials = append(q.trials, r.log.history.asSeen(job))
			q.err = cmp.Or(q.err, r.record(ctx, job))
		case !skipUndone:
			return q.err == nil
		}
		q.jobs = q.jobs[1:]
	}
	return false
}

func prunedTrial(p space.Point) eval.Trial {
	failure := &eval.Failure{Cause: eval.CausePruned, Message: "a smaller point passed a limit"}
	return eval.Trial{Point: p, Cost: math.Inf(1), Failure: failure}
}
