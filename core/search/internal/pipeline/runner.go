package pipeline

import (
	"cmp"
	"context"
	"sync/atomic"

	"github.com/attune/attune/core/eval"
)

// A runner gives one trial its evaluator: one of this machine, or one that it leases from a pool.
type runner struct {
	// evaluator is nil while a pool's runner has no lease.
	evaluator interface {
		Build(ctx context.Context, request eval.Request) (*eval.Build, error)
		Measure(ctx context.Context, request eval.Request) (eval.Metrics, error)
	}

	pool  eval.Pool
	lease eval.Lease
	// place is the trial's in the pool's queue.
	place int64
	// wanted ends if the trial need not begin after all. It is nil once the trial has asked for a lease.
	wanted context.Context
}

// lastPlace numbers the trials of all searches, which share the pool.
var lastPlace atomic.Int64

func localRunner(evaluator eval.Evaluator) *runner { return &runner{evaluator: evaluator} }

func poolRunner(wanted context.Context, pool eval.Pool) *runner {
	return &runner{pool: pool, place: lastPlace.Add(1), wanted: wanted}
}

// acquire makes sure that the evaluator can be called at once.
func (r *runner) acquire(ctx context.Context, request eval.Request) error {
	if r.evaluator != nil {
		return nil
	}
	if r.wanted != nil {
		ctx = r.wanted
		r.wanted = nil
	}
	lease, err := r.pool.Lend(ctx, request, r.place)
	if err != nil {
		return cmp.Or(context.Cause(ctx), err)
	}
	r.lease = lease
	r.evaluator = lease
	return nil
}

// release ends the lease, if there is one. A trial must do so before it waits for another,
// whose own evaluator may be lost and need this one in its place.
func (r *runner) release() {
	if r.lease != nil {
		r.lease.Release()
		r.lease = nil
		r.evaluator = nil
	}
}
