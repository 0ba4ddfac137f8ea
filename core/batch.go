package core

import (
	"cmp"
	"context"
	"errors"
	"math"
	"time"
)

// A job is a proposal in normal form and, once it is done, its trial.
type job struct {
	point Point
	// key is its hash, and cached the one under which the cache knows it.
	key, cached Hash

	done bool
	Trial
	tier tier
	// took is the evaluator's time for it, when the work was first done.
	took time.Duration
}

func newJob(p Point) *job {
	key := p.Hash()
	return &job{point: p, key: key, cached: key}
}

// A dispatch is a batch under way. Only the goroutine that began it may touch its jobs.
type dispatch struct {
	*pipeline
	// copies holds, for a job, the later ones of the same point.
	copies  map[*job][]*job
	answers chan answer
	running int
	// wanted ends when no more jobs are to begin.
	wanted context.Context
	enough context.CancelCauseFunc
}

type answer struct {
	job     *job
	outcome *outcome
	by      tier
	err     error
}

// batch does jobs, as many at once as there are workers, and calls more after each. It starts
// no others once that is false, or one has passed a limit, which may prune them. After an
// error, the jobs that are done still hold.
func (pl *pipeline) batch(ctx context.Context, jobs []*job, more func() bool) (err error) {
	ctx, abort := context.WithCancelCause(ctx)
	defer abort(nil)
	d := &dispatch{pipeline: pl, copies: map[*job][]*job{}, answers: make(chan answer, len(jobs))}
	d.wanted, d.enough = context.WithCancelCause(ctx)
	defer d.enough(nil)
	for jobs = d.distinct(jobs); d.running > 0 || len(jobs) > 0 && d.wanted.Err() == nil; {
		var a answer
		if len(jobs) > 0 && d.wanted.Err() == nil {
			jobs, a = d.step(ctx, jobs)
		} else {
			a = <-d.answers
		}
		if a.job == nil {
			continue
		} else if d.running--; a.err == nil {
			d.finish(a)
		} else if err == nil && !errors.Is(a.err, errUnwanted) {
			err = a.err
			abort(err)
		}
		if !more() {
			d.enough(errUnwanted)
		}
	}
	if len(jobs) > 0 {
		return cmp.Or(err, context.Cause(ctx))
	}
	return err
}

// distinct returns the jobs that are to be done.
func (d *dispatch) distinct(jobs []*job) (open []*job) {
	first := make(map[Hash]*job, len(jobs))
	for _, j := range jobs {
		switch same := first[j.cached]; {
		case j.done:
			first[j.cached] = cmp.Or(same, j)
		case same == nil || d.cache == nil || d.off.has(tierAttempted):
			first[j.cached], open = j, append(open, j)
		case same.done:
			j.Trial, j.tier, j.done = same.Trial, tierAttempted, true
		default:
			d.copies[same] = append(d.copies[same], j)
		}
	}
	return open
}

// step starts the first of the jobs and returns the rest, or returns an answer that comes sooner.
func (d *dispatch) step(ctx context.Context, jobs []*job) (rest []*job, a answer) {
	select {
	case a = <-d.answers:
		return jobs, a
	default:
	}
	j := jobs[0]
	// Most proposals are known, and waking another thread would cost more than they do.
	if a = d.recall(j); a.job != nil {
		d.running++
		return jobs[1:], a
	}
	if d.pool != nil && d.running < maxLoans {
		worker := &loan{pool: d.pool, place: loans.Add(1), wanted: d.wanted}
		d.start(ctx, j, worker, func() { dismiss(worker) })
		return jobs[1:], a
	} else if d.pool != nil {
		return jobs, <-d.answers
	}
	select {
	case a = <-d.answers:
	case <-d.wanted.Done():
	case worker := <-d.lane.idle:
		if d.wanted.Err() == nil {
			d.start(ctx, j, worker, func() { d.lane.give(worker) })
			return jobs[1:], a
		}
		d.lane.give(worker)
	}
	return jobs, a
}

// recall returns an answer without a job unless the cache has all of it.
func (d *dispatch) recall(j *job) answer {
	if d.cache == nil || d.verify {
		return answer{}
	}
	o, by, err := d.cache.lookup(j.point, j.cached, d.off)
	if o == nil && err == nil {
		return answer{}
	} else if err == nil && by != tierAttempted {
		err = d.cache.remember(j.point, j.cached, o)
	}
	d.heed(o)
	return answer{j, o, by, err}
}

func (d *dispatch) start(ctx context.Context, j *job, worker hand, free func()) {
	d.running++
	go func() {
		o, by, err := d.resolve(ctx, worker, j.point, j.cached)
		d.heed(o)
		free()
		d.answers <- answer{j, o, by, err}
	}()
}

func (d *dispatch) heed(o *outcome) {
	if o != nil && o.Failure != nil && len(o.Failure.Limit) > 0 {
		d.enough(errUnwanted)
	}
}

func (d *dispatch) finish(a answer) {
	j := a.job
	j.Trial, j.tier, j.took, j.done = d.score(j.point, a.outcome), a.by, a.outcome.building+a.outcome.Took, true
	for _, later := range d.copies[j] {
		later.Trial, later.tier, later.done = j.Trial, tierAttempted, true
	}
}

// estimate asks the evaluator's model. A node that it fails on costs +Inf.
func (pl *pipeline) estimate(ctx context.Context, nodes []Point) ([]float64, error) {
	worker, err := pl.lane.take(ctx)
	if err != nil {
		return nil, err
	}
	defer pl.lane.give(worker)
	estimator, ok := worker.(Estimator)
	if !ok {
		return nil, errors.New("the evaluator says that it estimates, but has no method Estimate")
	}
	costs := make([]float64, len(nodes))
	for i, node := range nodes {
		costs[i] = math.Inf(1)
		metrics, err := estimator.Estimate(ctx, Request{Target: pl.target, Point: node})
		if err == nil {
			var failure *Failure
			if costs[i], failure = pl.scorer.lenient().cost(metrics); failure != nil {
				return nil, errors.New("the evaluator's estimate gives no objective: " + failure.Message)
			}
		} else if _, err := blame(ctx, err); err != nil {
			return nil, err
		}
	}
	return costs, nil
}
