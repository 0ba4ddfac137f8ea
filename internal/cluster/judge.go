package cluster

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/attune/attune/core"
)

// believedAfter is how many failures of a worker without a success must prove true.
const believedAfter = 3

// A judge repeats a few of the workers' calls on the run's own evaluator. A file that did not
// travel, or a program that a script misses, would otherwise fill the store with wrong results.
// It repeats calls until one of each kind has succeeded alike, and a worker's failures until
// that worker has had a success of the kind.
type judge struct {
	home core.Evaluator
	// steady names the objective's metrics that are not timed.
	steady []string
	timed  bool
	// repeating is held while it does so.
	repeating sync.Mutex

	mu sync.Mutex
	// credit counts up to believedAfter. With no worker, it is that of the problem's files.
	credit map[standing]int
	// ownCode says that builds differ by their folder, as with debug information.
	ownCode bool
}

type standing struct {
	worker  string
	measure bool
}

func newJudge(home core.Evaluator, needs, timed []string) *judge {
	steady := slices.DeleteFunc(slices.Clone(needs), func(metric string) bool { return slices.Contains(timed, metric) })
	return &judge{home: home, steady: steady, timed: len(steady) < len(needs), credit: map[standing]int{}}
}

// believes also takes the hashes out of a build if the run's machine could not confirm them.
func (j *judge) believes(o order, r report) bool {
	j.mu.Lock()
	defer j.mu.Unlock()
	if j.ownCode && r.Build != nil {
		r.Build.Code, r.Build.Canonical = core.Hash{}, core.Hash{}
	}
	own := standing{r.Worker, o.Measure}
	if r.Failure != nil {
		return j.credit[own] >= believedAfter
	} else if j.credit[standing{"", o.Measure}] == 0 {
		return false
	}
	j.credit[own] = believedAfter
	return true
}

// review returns the result to use and, if that is not the worker's, why the worker is unfit.
func (j *judge) review(ctx context.Context, o order, r report) (_ report, objection string, err error) {
	if j.believes(o, r) {
		return r, "", nil
	}
	j.repeating.Lock()
	defer j.repeating.Unlock()
	if j.believes(o, r) {
		return r, "", nil
	}
	here, err := j.repeat(ctx, o, r)
	if err != nil {
		return r, "", err
	} else if what := j.difference(here, r); what != "" {
		if here.Failure == nil && r.Failure != nil && (r.Failure.Cause == core.CauseTimeout || r.Failure.Cause == core.CauseMemory) {
			// It may only have been busy.
			return here, "", nil
		}
		// What is noisy here too says nothing of the worker.
		if again, err := j.repeat(ctx, o, r); err != nil {
			return r, "", err
		} else if j.difference(here, again) == "" {
			return here, what + "\nIt may lack a program, or a file that is to be listed in the evaluator's inputs.", nil
		}
	}
	j.mu.Lock()
	if r.Failure != nil {
		j.credit[standing{r.Worker, o.Measure}]++
	} else {
		j.credit[standing{"", o.Measure}]++
		j.ownCode = j.ownCode || r.Build != nil && here.Build != nil && r.Build.Code != here.Build.Code
	}
	j.mu.Unlock()
	j.believes(o, r)
	return r, "", nil
}

func (j *judge) repeat(ctx context.Context, o order, r report) (report, error) {
	here := perform(ctx, j.home, j.timed, o)
	if here.Worker, here.Host = r.Worker, r.Host; ctx.Err() != nil {
		return here, context.Cause(ctx)
	} else if here.Error != "" {
		return here, errors.New(here.Error)
	}
	return here, nil
}

// difference describes the first in which a worker's result is not that of the run's machine.
func (j *judge) difference(here, there report) string {
	values := func(r report) string {
		all := maps.Clone(r.Metrics)
		if r.Build != nil {
			all = maps.Clone(r.Build.Metrics)
		}
		maps.DeleteFunc(all, func(name string, _ float64) bool { return !slices.Contains(j.steady, name) })
		return strings.TrimPrefix(fmt.Sprint(all), "map")
	}
	switch ours, theirs := values(here), values(there); {
	case here.Failure == nil && there.Failure != nil:
		return "a point that works on the run's machine fails on the worker: " + there.Failure.Error()
	case here.Failure != nil && there.Failure == nil:
		return "a point that works on the worker fails on the run's machine: " + here.Failure.Error()
	case ours != theirs:
		return fmt.Sprintf("a point gives %s on the run's machine, and %s on the worker", ours, theirs)
	case here.Build != nil && !slices.Equal(here.Build.Trace, there.Build.Trace):
		return "a point's phases give other code on the worker than on the run's machine"
	}
	return ""
}
