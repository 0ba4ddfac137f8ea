package cluster

import (
	"context"
	"fmt"
	"time"

	"github.com/attune/attune/core"
)

// A lease is one trial's use of a worker's evaluator. It is a [eval.Lease].
type lease struct {
	dispatcher *dispatcher
	request    core.Request
	// place orders the trials of a target that wait.
	place int64
	// ready is closed once it has an assignment.
	ready   chan struct{}
	reports chan report

	// The dispatcher's lock guards the rest.
	assignment *assignment
	// bound is when it got the assignment.
	bound time.Time
	// retried says that a worker has been sent away over an error in this trial.
	retried bool
}

func newLease(d *dispatcher, request core.Request, place int64) *lease {
	return &lease{
		dispatcher: d,
		request:    request,
		place:      place,
		ready:      make(chan struct{}),
		reports:    make(chan report, 1),
	}
}

// acquire waits for a worker. Unless it fails, the caller must call Release.
func (l *lease) acquire(ctx context.Context) error {
	l.dispatcher.add(l)
	_, err := await(ctx, l.dispatcher, l.ready)
	if err != nil {
		l.Release()
	}
	return err
}

func (l *lease) Release() { l.dispatcher.release(l) }

func (l *lease) Build(ctx context.Context, request core.Request) (*core.Build, error) {
	r, err := l.call(ctx, call{kind: buildCall, request: request})
	return r.build, err
}

func (l *lease) Measure(ctx context.Context, request core.Request) (core.Metrics, error) {
	r, err := l.call(ctx, call{kind: measureCall, request: request})
	return r.metrics, err
}

// call returns a point's failure as its error.
func (l *lease) call(ctx context.Context, c call) (result, error) {
	o, err := c.toOrder()
	if err != nil {
		return result{}, err
	}
	verifier := l.dispatcher.submit(l, o)
	r, err := await(ctx, l.dispatcher, l.reports)
	if err != nil {
		return result{}, err
	}
	reported, err := resultFromReport(r, c.kind)
	if err != nil {
		return result{}, fmt.Errorf("the worker on %s: %w", r.Host, err)
	}
	verified, objection, err := verifier.verify(ctx, r.Worker, c, reported)
	if err != nil {
		return result{}, err
	}
	if objection != "" {
		l.dispatcher.reject(r, objection)
	}
	if verified.failure != nil {
		return result{}, verified.failure
	}
	return verified, nil
}

// await receives from a channel, unless ctx ends or the dispatcher fails first.
func await[T any](ctx context.Context, d *dispatcher, from <-chan T) (value T, err error) {
	select {
	case value = <-from:
		return value, nil
	case <-ctx.Done():
		return value, context.Cause(ctx)
	case <-d.failed.Done():
		return value, context.Cause(d.failed)
	}
}
