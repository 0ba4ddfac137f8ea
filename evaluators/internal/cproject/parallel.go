package cproject

import (
	"runtime"

	"golang.org/x/sync/errgroup"
)

// InParallel runs the tasks from 0 to n-1, one on each core, and returns the first error.
func InParallel(n int, task func(i int) error) error {
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i := range n {
		group.Go(func() error { return task(i) })
	}
	return group.Wait()
}
