package app

import (
	"context"
	"sync"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"

	"github.com/attune/attune/core"
	"github.com/attune/attune/internal/cluster"
)

// A workerPool is the coordinator of a search, and the worker that this machine adds to it.
// For a search on one machine it has neither, and its methods do nothing.
type workerPool struct {
	console       Console
	coordinator   *cluster.Coordinator
	stopOwnWorker context.CancelFunc
	ownWorker     sync.WaitGroup
}

func startWorkerPool(ctx context.Context, console Console, options SearchOptions) (*workerPool, error) {
	pool := &workerPool{console: console}
	access := options.Workers
	var err error
	switch {
	case access.Listen != "":
		pool.coordinator, err = cluster.Listen(ctx, access.Listen, access.Access, console.logger())
	case access.Server != "":
		pool.coordinator, err = cluster.Dial(ctx, access.Server, access.Access, console.logger())
	default:
		return pool, nil
	}
	if err != nil {
		return nil, err
	}
	console.say("Workers join with: %s", access.joinCommand(pool.coordinator.Address))

	ctx, pool.stopOwnWorker = context.WithCancel(context.WithoutCancel(ctx))
	if options.Jobs > 0 {
		worker := newWorker(console, options.Jobs)
		worker.Say = func(string, ...any) {}
		pool.ownWorker.Go(func() { pool.coordinator.Work(ctx, worker) })
	}
	return pool, nil
}

// offer hands a problem to the workers, and returns the pool for its search.
func (pool *workerPool) offer(ctx context.Context, p *openProblem) (core.Pool, error) {
	if pool.coordinator == nil {
		return nil, nil
	}
	if err := p.evaluator.AddNeededFiles(ctx, p.description); err != nil {
		return nil, err
	}
	files, size, err := pool.coordinator.Offer(ctx, p.Use, p.host.Setup(), p.evaluator, p.description)
	if err != nil {
		return nil, err
	}
	pool.console.say("Workers get %s, of %s.", english.Plural(files, "file", ""), humanize.Bytes(size))
	return pool.coordinator, nil
}

// status is the end of a line of progress.
func (pool *workerPool) status() string {
	if pool.coordinator == nil {
		return ""
	}
	if !pool.coordinator.Connected() {
		return " | waiting for the server"
	}
	all, busy := pool.coordinator.Evaluators()
	if all == 0 {
		return " | waiting for a worker"
	}
	return " | " + english.Plural(busy, "evaluator", "") + " busy"
}

func (pool *workerPool) close() {
	if pool.coordinator != nil {
		pool.stopOwnWorker()
		pool.ownWorker.Wait()
		pool.coordinator.Close()
	}
}
