package eval

import "context"

// A Pool lends evaluators on other machines, which come and go. If the objective is
// timed, each is of this machine's kind, and takes its own machine's lock.
type Pool interface {
	// Lend waits for an evaluator that is free, at best one that holds a prefix of the request.
	// Requests with a lower place should go first, for trials are recorded in order.
	Lend(ctx context.Context, request Request, place int64) (Lease, error)
}

// A Lease is an evaluator for one trial. It outlives the machine behind it: another takes over.
type Lease interface {
	Build(ctx context.Context, request Request) (*Build, error)
	Measure(ctx context.Context, request Request) (Metrics, error)
	Release()
}
