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

// failuresToConfirm is how many failures of a worker without a success must prove true.
const failuresToConfirm = 3

// A resultVerifier repeats a few of the workers' calls on the run's own evaluator. A file that did not
// travel, or a program that a script misses, would otherwise fill the store with wrong results.
// It repeats calls until one of each kind has succeeded alike, and a worker's failures until
// that worker has had a success of the kind.
type resultVerifier struct {
	local core.Evaluator
	// exact names the objective's metrics that are not timed, and timed says that it has others.
	exact []string
	timed bool
	// repeating is held while a call is repeated.
	repeating sync.Mutex

	mu sync.Mutex
	// successConfirmed has the kinds of call that have succeeded alike here and on some worker.
	successConfirmed map[callKind]bool
	// failuresConfirmed counts up to failuresToConfirm, and a worker's success sets it to that.
	failuresConfirmed map[workerAndKind]int
	// codeDiffers says that builds differ by their folder, as with debug information.
	codeDiffers bool
}

type workerAndKind struct {
	worker string
	kind   callKind
}

func newResultVerifier(local core.Evaluator, needs, timed []string) *resultVerifier {
	exact := slices.DeleteFunc(slices.Clone(needs), func(metric string) bool { return slices.Contains(timed, metric) })
	return &resultVerifier{
		local:             local,
		exact:             exact,
		timed:             len(exact) < len(needs),
		successConfirmed:  map[callKind]bool{},
		failuresConfirmed: map[workerAndKind]int{},
	}
}

// verify returns the result to use and, if the worker's is wrong, why that worker is unfit.
func (v *resultVerifier) verify(
	ctx context.Context, worker string, c call, theirs result,
) (_ result, objection string, err error) {
	source := workerAndKind{worker, c.kind}
	if v.trusts(source, theirs) {
		return v.accept(source, theirs), "", nil
	}
	v.repeating.Lock()
	defer v.repeating.Unlock()
	// The call that had the lock before may have settled it.
	if v.trusts(source, theirs) {
		return v.accept(source, theirs), "", nil
	}
	ours, err := v.repeat(ctx, c)
	if err != nil {
		return result{}, "", err
	}
	if difference := v.difference(ours, theirs); difference != "" {
		if ours.failure == nil && mayBeDueToLoad(theirs.failure) {
			return ours, "", nil
		}
		again, err := v.repeat(ctx, c)
		if err != nil {
			return result{}, "", err
		}
		// What is noisy here too says nothing of the worker.
		if v.difference(ours, again) == "" {
			const hint = "\nIt may lack a program, or a file that is to be listed in the evaluator's inputs."
			return ours, difference + hint, nil
		}
	}
	v.confirm(source, ours, theirs)
	return v.accept(source, theirs), "", nil
}

func mayBeDueToLoad(f *core.Failure) bool {
	return f != nil && (f.Cause == core.CauseTimeout || f.Cause == core.CauseMemory)
}

// trusts reports whether a result needs no repeating.
func (v *resultVerifier) trusts(source workerAndKind, r result) bool {
	v.mu.Lock()
	defer v.mu.Unlock()
	if r.failure != nil {
		return v.failuresConfirmed[source] >= failuresToConfirm
	}
	return v.successConfirmed[source.kind]
}

// confirm notes that repeating a call has found no fault with the worker's result.
func (v *resultVerifier) confirm(source workerAndKind, ours, theirs result) {
	v.mu.Lock()
	defer v.mu.Unlock()
	if theirs.failure != nil {
		v.failuresConfirmed[source]++
		return
	}
	v.successConfirmed[source.kind] = true
	if ours.build != nil && theirs.build != nil && ours.build.Code != theirs.build.Code {
		v.codeDiffers = true
	}
}

// accept notes a worker's success. It takes the hashes out of a build if the run's machine gets others.
func (v *resultVerifier) accept(source workerAndKind, r result) result {
	v.mu.Lock()
	defer v.mu.Unlock()
	if r.failure == nil {
		v.failuresConfirmed[source] = failuresToConfirm
	}
	if v.codeDiffers && r.build != nil {
		r.build.Code = core.Hash{}
		r.build.Canonical = core.Hash{}
	}
	return r
}

func (v *resultVerifier) repeat(ctx context.Context, c call) (result, error) {
	r, err := c.perform(ctx, v.local, v.timed)
	if ctx.Err() != nil {
		return result{}, context.Cause(ctx)
	}
	if err != nil {
		// A worker's error is only text, and the run must end alike wherever the error is met.
		return result{}, errors.New(err.Error())
	}
	return r, nil
}

// difference describes the first in which a worker's result is not that of the run's machine.
func (v *resultVerifier) difference(ours, theirs result) string {
	ourMetrics := v.exactMetrics(ours)
	theirMetrics := v.exactMetrics(theirs)
	switch {
	case ours.failure == nil && theirs.failure != nil:
		return "a point that works on the run's machine fails on the worker: " + theirs.failure.Error()
	case ours.failure != nil && theirs.failure == nil:
		return "a point that works on the worker fails on the run's machine: " + ours.failure.Error()
	case ourMetrics != theirMetrics:
		return fmt.Sprintf("a point gives %s on the run's machine, and %s on the worker", ourMetrics, theirMetrics)
	case ours.build != nil && !slices.Equal(ours.build.Trace, theirs.build.Trace):
		return "a point's phases give other code on the worker than on the run's machine"
	}
	return ""
}

// exactMetrics returns as text those that must be the same on every machine.
func (v *resultVerifier) exactMetrics(r result) string {
	metrics := r.metrics
	if r.build != nil {
		metrics = r.build.Metrics
	}
	metrics = maps.Clone(metrics)
	maps.DeleteFunc(metrics, func(name string, _ float64) bool { return !slices.Contains(v.exact, name) })
	return strings.TrimPrefix(fmt.Sprint(metrics), "map")
}
