package pipeline

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/attune/attune/core/cache"
	"github.com/attune/attune/core/eval"
	"github.com/attune/attune/core/space"
)

// maxLeases is how many trials of one batch may be with a pool at once.
const maxLeases = 4096

var errUnwanted = errors.New("the trial is no longer wanted")

// A Job is a point in normal form and, once it is done, its trial.
type Job struct {
	Point space.Point
	// Key is the point's hash, and cacheKey the one under which the cache knows it.
	Key      space.Hash
	cacheKey space.Hash

	Done  bool
	Trial Trial
	Tier  cache.Tier
	// Took is the evaluator's time for it, when the work was first done. BuildTook is a part of that.
	Took, BuildTook time.Duration
}

// NewJob takes a point as it was proposed, and its normal form.
func (pl *Pipeline) NewJob(proposed, normal space.Point) *Job {
	job := &Job{Point: normal, Key: normal.Hash()}
	job.cacheKey = job.Key
	if pl.Cache != nil && pl.Cache.IsOff(cache.Sorting) {
		job.cacheKey = proposed.Hash()
	}
	return job
}

// copyFrom completes a job from an earlier one of the same point.
func (job *Job) copyFrom(earlier *Job) {
	job.Trial = earlier.Trial
	job.Tier = cache.Attempted
	job.Done = true
}

// Try evaluates one point, which is in normal form.
func (pl *Pipeline) Try(ctx context.Context, p space.Point) (Trial, error) {
	job := pl.NewJob(p, p)
	err := pl.RunBatch(ctx, []*Job{job}, func() bool { return true })
	return job.Trial, err
}

// RunBatch does jobs, as many at once as there are evaluators, and calls wantsMore after each.
// It starts no others once that returns false, or once a trial has passed a limit, which may
// prune them. After an error, the jobs that are done still hold.
func (pl *Pipeline) RunBatch(ctx context.Context, jobs []*Job, wantsMore func() bool) error {
	ctx, abort := context.WithCancelCause(ctx)
	defer abort(nil)
	b := &batch{pipeline: pl, copies: map[*Job][]*Job{}, answers: make(chan answer, len(jobs))}
	b.wanted, b.stopStarting = context.WithCancelCause(ctx)
	defer b.stopStarting(nil)
	b.enqueue(jobs)

	var firstErr error
	for {
		a, ok := b.nextAnswer(ctx)
		if !ok {
			break
		}
		if a.err == nil {
			b.complete(a)
		} else if firstErr == nil && !errors.Is(a.err, errUnwanted) {
			firstErr = a.err
			abort(firstErr)
		}
		if !wantsMore() {
			b.stopStarting(errUnwanted)
		}
	}
	if len(b.waiting) > 0 {
		return cmp.Or(firstErr, context.Cause(ctx))
	}
	return firstErr
}

// A batch is one call of RunBatch. Only that call's goroutine changes it or its jobs.
// The goroutines of its trials send their answers.
type batch struct {
	pipeline *Pipeline
	waiting  []*Job
	running  int
	// copies holds, for a job, the later ones of the same point.
	copies  map[*Job][]*Job
	answers chan answer
	// wanted ends when no more jobs are to begin.
	wanted       context.Context
	stopStarting context.CancelCauseFunc
}

type answer struct {
	job     *Job
	outcome *cache.Outcome
	tier    cache.Tier
	err     error
}

// enqueue leaves out the jobs that are done, and those whose point an earlier one has.
func (b *batch) enqueue(jobs []*Job) {
	c := b.pipeline.Cache
	sharesWork := c != nil && !c.IsOff(cache.Attempted)
	first := make(map[space.Hash]*Job, len(jobs))
	for _, job := range jobs {
		earlier := first[job.cacheKey]
		switch {
		case job.Done:
			first[job.cacheKey] = cmp.Or(earlier, job)
		case earlier == nil || !sharesWork:
			first[job.cacheKey] = job
			b.waiting = append(b.waiting, job)
		case earlier.Done:
			job.copyFrom(earlier)
		default:
			b.copies[earlier] = append(b.copies[earlier], job)
		}
	}
}

// nextAnswer starts jobs until one has an answer. It returns false if none is running, and none is to begin.
func (b *batch) nextAnswer(ctx context.Context) (answer, bool) {
	for len(b.waiting) > 0 && b.wanted.Err() == nil && len(b.answers) == 0 {
		// Most proposals are known, and waking another thread would cost more than they do.
		if a, ok := b.answerFromCache(b.waiting[0]); ok {
			b.waiting = b.waiting[1:]
			return a, true
		}
		if b.pipeline.Pool != nil {
			if b.running == maxLeases {
				break
			}
			r := poolRunner(b.wanted, b.pipeline.Pool)
			b.startNext(ctx, r, r.release)
			continue
		}
		group := b.pipeline.Evaluators
		select {
		case a := <-b.answers:
			b.running--
			return a, true
		case <-b.wanted.Done():
		case evaluator := <-group.idle:
			if b.wanted.Err() != nil {
				group.Release(evaluator)
			} else {
				b.startNext(ctx, localRunner(evaluator), func() { group.Release(evaluator) })
			}
		}
	}
	if b.running == 0 {
		return answer{}, false
	}
	b.running--
	return <-b.answers, true
}

// answerFromCache returns false unless the cache has all of the answer.
func (b *batch) answerFromCache(job *Job) (answer, bool) {
	c := b.pipeline.Cache
	if c == nil || b.pipeline.Verify {
		return answer{}, false
	}
	outcome, tier, err := c.Lookup(job.Point, job.cacheKey)
	if outcome == nil && err == nil {
		return answer{}, false
	}
	if err == nil && tier != cache.Attempted {
		err = c.Remember(job.Point, job.cacheKey, outcome)
	}
	b.stopIfPastLimit(outcome)
	return answer{job, outcome, tier, err}, true
}

// startNext gives the first job that waits a goroutine, which calls release when it needs the runner no more.
func (b *batch) startNext(ctx context.Context, r *runner, release func()) {
	job := b.waiting[0]
	b.waiting = b.waiting[1:]
	b.running++
	go func() {
		request := eval.Request{Target: b.pipeline.Target, Point: job.Point}
		outcome, tier, err := b.pipeline.resolve(ctx, r, request, job.cacheKey)
		b.stopIfPastLimit(outcome)
		release()
		b.answers <- answer{job, outcome, tier, err}
	}()
}

func (b *batch) stopIfPastLimit(outcome *cache.Outcome) {
	if outcome != nil && outcome.Failure != nil && len(outcome.Failure.Limit) > 0 {
		b.stopStarting(errUnwanted)
	}
}

func (b *batch) complete(a answer) {
	job := a.job
	job.Trial = b.pipeline.score(job.Point, a.outcome)
	job.Tier = a.tier
	job.Took = a.outcome.BuildTime + a.outcome.Took
	job.BuildTook = a.outcome.BuildTime
	job.Done = true
	for _, later := range b.copies[job] {
		later.copyFrom(job)
	}
}
