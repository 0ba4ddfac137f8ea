package core

import (
	"context"
	"sync"

	"golang.org/x/sync/errgroup"
)

// A lane is a share of the workers that searches one target after another.
// Workers stay with a lane, because an evaluator is fast only on a target whose
// states it holds.
type lane struct {
	idle chan Evaluator
}

func laneOf(worker Evaluator) *lane {
	l := &lane{idle: make(chan Evaluator, 1)}
	l.give(worker)
	return l
}

func (l *lane) take(ctx context.Context) (Evaluator, error) {
	if ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}
	select {
	case worker := <-l.idle:
		return worker, nil
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	}
}

func (l *lane) give(worker Evaluator) { l.idle <- worker }

// inLanes does jobs 0 to n-1, up to so many at once, and starts them in order. It calls abort
// with the first error.
func (s *session) inLanes(most, n int, abort func(error), do func(job int, l *lane) error) error {
	if s.Pool == nil {
		return inOwnLanes(s.Workers, most, n, abort, do)
	}
	// The workers here have no trials, and so no states to keep to.
	shared := &lane{idle: make(chan Evaluator, len(s.Workers))}
	for _, worker := range s.Workers {
		shared.give(worker)
	}
	group, failed := errgroup.WithContext(context.Background())
	group.SetLimit(min(most, maxLanes))
	for job := 0; job < n && failed.Err() == nil; job++ {
		group.Go(func() error {
			err := do(job, shared)
			if err != nil {
				abort(err)
			}
			return err
		})
	}
	return group.Wait()
}

// inOwnLanes divides the workers. A lane that finds no job left hands its own to the others.
func inOwnLanes(workers []Evaluator, most, n int, abort func(error), do func(job int, l *lane) error) error {
	var (
		mu    sync.Mutex
		next  int
		group errgroup.Group
		lanes = make([]*lane, min(len(workers), most, n))
		busy  = map[*lane]bool{}
	)
	deal := func(worker Evaluator, turn int) {
		for i := range lanes {
			if l := lanes[(turn+i)%len(lanes)]; busy[l] {
				l.give(worker)
				return
			}
		}
	}
	nextJob := func(l *lane) (int, bool) {
		mu.Lock()
		defer mu.Unlock()
		if next++; next <= n {
			return next - 1, true
		}
		delete(busy, l)
		for turn := 0; len(l.idle) > 0; turn++ {
			deal(<-l.idle, next+turn)
		}
		return 0, false
	}
	for i := range lanes {
		lanes[i] = &lane{idle: make(chan Evaluator, len(workers))}
		busy[lanes[i]] = true
	}
	for turn, worker := range workers {
		deal(worker, turn)
	}
	for _, l := range lanes {
		group.Go(func() error {
			for job, ok := nextJob(l); ok; job, ok = nextJob(l) {
				if err := do(job, l); err != nil {
					abort(err)
					return err
				}
			}
			return nil
		})
	}
	return group.Wait()
}
