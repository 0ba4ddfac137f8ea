package search

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/attune/attune/core/eval"
	"github.com/attune/attune/core/search/internal/pipeline"
	"github.com/attune/attune/core/space"
)

// maxRepeats is how many proposals in a row may all be old before a
// strategy is taken to have converged.
const maxRepeats = 10_000

// A targetRun is the [Run] over one target. It holds the strategy to its budget and its turns.
type targetRun struct {
	*runBase
	pipeline *pipeline.Pipeline
	log      *trialLog

	budget int
	// A run that takes turns with others calls waitForTurn when it has endOfTurn trials.
	endOfTurn   int
	waitForTurn func()
	isJoint     bool
	// lastAnswer is when the strategy last had one, from any of its runs. The time since then is its own.
	lastAnswer *time.Time

	// repeats counts the proposals since the last new one.
	repeats int
	// err is set once the run is over.
	err error
}

func (r *targetRun) Remaining() int { return r.budget - r.tried.count() }

func (r *targetRun) Estimate(ctx context.Context, nodes ...space.Point) ([]float64, error) {
	if r.err != nil || !r.pipeline.Description.Estimates {
		return nil, r.err
	}
	costs, err := r.pipeline.Estimate(ctx, nodes)
	r.err = err
	return costs, err
}

func (r *targetRun) Evaluate(ctx context.Context, points ...space.Point) ([]eval.Trial, error) {
	if r.err != nil && !r.stillAnswersOld(ctx) {
		return nil, r.err
	}
	r.log.addThinking(time.Since(*r.lastAnswer))
	defer func() { *r.lastAnswer = time.Now() }()

	q := &proposalQueue{run: r, trials: make([]eval.Trial, 0, len(points))}
	for _, p := range points {
		if err := r.checkProposal(p); err != nil {
			r.err = strategyError{err}
			return nil, r.err
		}
		q.jobs = append(q.jobs, r.pipeline.NewJob(p, r.space.Normalize(p)))
	}
	if len(points) == 0 {
		r.repeats++
	}

	r.err = r.reasonToStop(ctx)
	for len(q.jobs) > 0 {
		if r.err != nil && (!r.stillAnswersOld(ctx) || !r.tried.has(q.jobs[0].Key)) {
			return nil, r.err
		}
		var err error
		if r.tried.count() >= r.endOfTurn {
			r.waitForTurn()
		} else {
			err = q.advance(ctx)
		}
		r.err = cmp.Or(err, r.reasonToStop(ctx))
	}
	if r.err != nil && (!r.stillAnswersOld(ctx) || len(points) == 0) {
		return nil, r.err
	}
	return q.trials, nil
}

// reasonToStop returns nil if the run may go on.
func (r *targetRun) reasonToStop(ctx context.Context) error {
	size, _ := r.space.Size()
	switch {
	case float64(r.tried.count()) >= size:
		return stopError{StopExhausted}
	case r.Remaining() == 0:
		return stopError{StopBudget}
	case r.log.isOutOfTime():
		return stopError{StopTime}
	case r.log.isAtGoal():
		return stopError{StopConverged}
	case r.repeats >= maxRepeats:
		return ErrRepeats
	}
	return context.Cause(ctx)
}

// stillAnswersOld reports whether a run that is over still gives the trials that it has.
func (r *targetRun) stillAnswersOld(ctx context.Context) bool {
	if !r.isJoint || !isStopError(r.err) || ctx.Err() != nil || r.repeats >= maxRepeats {
		return false
	}
	return errors.Is(r.err, StopBudget) || errors.Is(r.err, StopExhausted) || r.log.isAtGoal() || r.log.isOutOfTime()
}

// allowance is the number of new points that may be recorded now.
func (r *targetRun) allowance() int {
	if r.log.isAtGoal() || r.log.isOutOfTime() {
		return 0
	}
	return min(r.budget, r.endOfTurn) - r.tried.count()
}

// record takes a job that is done.
func (r *targetRun) record(ctx context.Context, job *pipeline.Job) error {
	if r.tried.has(job.Key) {
		r.repeats++
		r.log.addRepeat(job)
		return nil
	}
	r.repeats = 0
	triedErr := r.tried.add(job.Key, job.Trial.Trial)
	logErr := r.log.addNew(ctx, job)
	return cmp.Or(triedErr, logErr)
}
