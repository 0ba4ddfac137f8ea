package core

import (
	"context"
	"errors"
	"sync/atomic"
)

// With a pool, one batch has up to maxLoans trials out, and maxLanes searches go on at once.
const maxLoans, maxLanes = 4096, 256

// A Pool lends evaluators on other machines, which come and go. If the objective is
// timed, each is of this machine's kind, and calls [LockMachine] on its own.
type Pool interface {
	// Lend waits for an evaluator that is free, at best one that holds a prefix of the request.
	// Requests with a lower place should go first, for trials are booked in order.
	Lend(ctx context.Context, request Request, place int64) (Lease, error)
}

// A Lease is an evaluator for one trial. It outlives the machine behind it: another takes over.
type Lease interface {
	Build(ctx context.Context, request Request) (*Build, error)
	Measure(ctx context.Context, request Request) (Metrics, error)
	Release()
}

// A hand is what a trial calls: an evaluator of this machine, or a loan.
type hand interface {
	Build(ctx context.Context, request Request) (*Build, error)
	Measure(ctx context.Context, request Request) (Metrics, error)
}

// A loan takes a lease only once the cache has no answer.
type loan struct {
	Lease
	pool  Pool
	place int64
	// wanted ends if the trial need not begin after all.
	wanted context.Context
}

// loans numbers them.
var loans atomic.Int64

var errUnwanted = errors.New("the trial is no longer wanted")

func isLoan(worker hand) bool {
	_, lent := worker.(*loan)
	return lent
}

// attend makes sure that a worker can be called at once.
func attend(ctx context.Context, worker hand, request Request) (err error) {
	l, lent := worker.(*loan)
	if !lent || l.Lease != nil {
		return nil
	} else if l.wanted != nil {
		ctx, l.wanted = l.wanted, nil
	}
	if l.Lease, err = l.pool.Lend(ctx, request, l.place); err != nil && ctx.Err() != nil {
		return context.Cause(ctx)
	}
	return err
}

// dismiss frees a lent evaluator. A trial must do so before it waits for another, whose
// own evaluator may be lost and need this one in its place.
func dismiss(worker hand) {
	if l, lent := worker.(*loan); lent && l.Lease != nil {
		l.Release()
		l.Lease = nil
	}
}
