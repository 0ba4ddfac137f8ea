package app

import (
	"context"
	"os"
	"runtime"
	"time"

	"github.com/attune/attune/core/problem"
	"github.com/attune/attune/core/usage"
	"github.com/attune/attune/internal/cluster"
	"github.com/attune/attune/internal/host"
)

// jobsPerThread is how many evaluators' messages one thread of a worker can pass on.
const jobsPerThread = 32

// WorkerOptions are those of [Work].
type WorkerOptions struct {
	cluster.Access
	// Jobs is the number of evaluators.
	Jobs int
	// Dir, Stay and ServerTimeout are those of a [cluster.Worker].
	Dir           string
	Stay          bool
	ServerTimeout time.Duration
}

// Work makes trials for the runs on a server, until one ends or ctx does. It lowers GOMAXPROCS.
func Work(ctx context.Context, console Console, url string, options WorkerOptions) error {
	if options.Jobs < 1 || options.Jobs > maxJobs {
		return usage.Errorf("-j must be from 1 to %d", maxJobs)
	}
	if options.ServerTimeout <= 0 {
		return usage.Errorf("--wait must be more than 0, such as 10m")
	}
	if info, err := os.Stat(options.Dir); options.Dir != "" && (err != nil || !info.IsDir()) {
		return usage.Errorf("--dir: there is no folder %s; make it first", options.Dir)
	}
	// This process only passes messages on, and idle threads that spin would take from the trials.
	runtime.GOMAXPROCS(min(runtime.GOMAXPROCS(0), 1+options.Jobs/jobsPerThread))
	worker := newWorker(console, options.Jobs)
	worker.Dir = options.Dir
	worker.Stay = options.Stay
	worker.ServerTimeout = options.ServerTimeout
	return worker.Join(ctx, url, options.Access)
}

func newWorker(console Console, jobs int) cluster.Worker {
	return cluster.Worker{
		Slots: jobs,
		Host:  func(p *problem.Problem) (*host.Host, error) { return newHost(p, console.logger()) },
		Log:   console.logger(),
		Say:   console.say,
	}
}
