package pipeline

import (
	"context"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/attune/attune/core/eval"
)

// A Task is one of several, such as the search of one target. It has its group for as long as it runs.
type Task func(i int, evaluators *EvaluatorGroup) error

// RunInOneGroup starts tasks 0 to n-1 in order, up to limit at once, and all share the evaluators.
// It returns the first error, after which it starts no more.
func RunInOneGroup(evaluators []eval.Evaluator, n, limit int, task Task) error {
	shared := NewEvaluatorGroup(evaluators...)
	tasks, failed := errgroup.WithContext(context.Background())
	tasks.SetLimit(limit)
	for i := 0; i < n && failed.Err() == nil; i++ {
		tasks.Go(func() error { return task(i, shared) })
	}
	return tasks.Wait()
}

// RunInOwnGroups starts tasks 0 to n-1 in order, up to limit at once, and divides the evaluators
// among them. A group that finds no task left gives its evaluators to the others.
func RunInOwnGroups(evaluators []eval.Evaluator, n, limit int, task Task) error {
	q := &taskQueue{end: n, isBusy: map[*EvaluatorGroup]bool{}}
	for range min(len(evaluators), limit, n) {
		g := &EvaluatorGroup{idle: make(chan eval.Evaluator, len(evaluators))}
		q.groups = append(q.groups, g)
		q.isBusy[g] = true
	}
	for i, evaluator := range evaluators {
		q.giveToBusyGroup(evaluator, i)
	}
	var running errgroup.Group
	for _, g := range q.groups {
		running.Go(func() error {
			for {
				i, ok := q.take(g)
				if !ok {
					return nil
				}
				if err := task(i, g); err != nil {
					return err
				}
			}
		})
	}
	return running.Wait()
}

// A taskQueue hands the numbers of tasks to groups.
type taskQueue struct {
	groups []*EvaluatorGroup

	mu        sync.Mutex
	next, end int
	isBusy    map[*EvaluatorGroup]bool
}

// take returns the group's next task. If there is none, it gives the group's evaluators away.
func (q *taskQueue) take(g *EvaluatorGroup) (task int, ok bool) {
	q.mu.Lock()
	defer q.mu.Unlock()
	task = q.next
	q.next++
	if task < q.end {
		return task, true
	}
	delete(q.isBusy, g)
	for i := 0; len(g.idle) > 0; i++ {
		q.giveToBusyGroup(<-g.idle, q.next+i)
	}
	return 0, false
}

// giveToBusyGroup looks for one from the given index on, round and round.
func (q *taskQueue) giveToBusyGroup(evaluator eval.Evaluator, from int) {
	for i := range q.groups {
		if g := q.groups[(from+i)%len(q.groups)]; q.isBusy[g] {
			g.Release(evaluator)
			return
		}
	}
}
