package regions

// This file runs the original region: once for the results that all points must give, and then as the baseline.

import (
	"context"
	"encoding/json"
	"fmt"
	"os"

	"github.com/gofrs/flock"

	"github.com/attune/attune/evaluators/loopnest/internal/expr"
)

const (
	// patterns counts the driver's ways to fill the variables.
	patterns = 2
	// A baseline that takes over slowBaseline seconds is not run in full again.
	slowBaseline = 1
	// enoughChecked is the share of each result in which a fault should show.
	enoughChecked = 0.5
	// A result is unstable if the last digits of the inputs move it by over this share of its array's largest.
	unstable = 1.0 / 256
)

// A baseline is what the first runs of the original have shown. Evaluators share it through a file.
type baseline struct {
	Pattern int
	// Seconds is the time of a call at the sizes that are timed.
	Seconds float64
	// Sample is set if that is slow. Later runs are then made at these sizes, at which a call then took SampleSeconds.
	Sample        expr.Values
	SampleSeconds float64
}

// once returns the result of a function that one of the evaluators has called.
func once[T any](e *evaluator, name string, compute func() (T, error)) (result T, err error) {
	lock := flock.New(e.Scratch(name + ".lock"))
	if err := lock.Lock(); err != nil {
		return result, err
	}
	defer lock.Close()
	if content, err := os.ReadFile(e.Scratch(name)); err == nil {
		return result, json.Unmarshal(content, &result)
	}
	result, err = compute()
	if err != nil {
		return result, err
	}
	content, err := json.Marshal(result)
	if err != nil {
		return result, err
	}
	return result, os.WriteFile(e.Scratch(name), content, 0o666)
}

// baselineOf waits for the first measurement, so that it has the machine alone, and so that
// commands which measure nothing are quick.
func (e *evaluator) baselineOf(ctx context.Context, t *target) (baseline, error) {
	return once(e, "baseline-"+t.name, func() (baseline, error) { return e.runOriginal(ctx, t) })
}

func (e *evaluator) runOriginal(ctx context.Context, t *target) (b baseline, err error) {
	small, err := e.inputsOf(ctx, t)
	if err != nil {
		return b, err
	}
	b.Pattern = small.Pattern
	r, err := e.writeReference(ctx, t, "reference", b.Pattern)
	if err == nil && r.checked < enoughChecked && b.Pattern == 0 {
		// A recurrence that is tame at small sizes may not be at large ones.
		b.Pattern = 1
		r, err = e.writeReference(ctx, t, "reference", b.Pattern)
	}
	if err != nil {
		return b, err
	}
	if r.checked < enoughChecked {
		e.Log.Warn(fmt.Sprintf("of some result of %s, only %.0f%% can be checked: "+
			"on the check's inputs the rest overflows, or is tiny beside the largest", t.name, 100*r.checked))
	}
	b.Seconds = r.seconds
	if b.Seconds > slowBaseline {
		b.Sample = t.sampleSizes(b.Seconds)
	}
	if b.Sample != nil {
		b.SampleSeconds, err = e.timeOriginal(ctx, t, b.Pattern, nil, b.Sample)
	}
	return b, err
}

// writeReference gives the driver a command that does so, at the sizes that are timed.
func (e *evaluator) writeReference(ctx context.Context, t *target, command string, pattern int) (report, error) {
	program, err := e.link(ctx, t, t.Expanded, t.timed, false)
	if err != nil {
		return report{}, err
	}
	return e.drive(ctx, t, program, command, pattern, t.timed)
}

// probe widens the tolerances of the results that are sensitive. It takes two more runs of the
// original, and so is done only once a point has failed the check.
func (e *evaluator) probe(ctx context.Context, t *target, b baseline) error {
	_, err := once(e, "probe-"+t.name, func() (bool, error) {
		_, err := e.writeReference(ctx, t, "probe", b.Pattern)
		return true, err
	})
	return err
}

// inputs are those of the driver's on which, at small sizes, most results can be checked, and those are steadiest.
type inputs struct {
	Pattern int
	// AreUnstable says that even so, some results depend on how each step is rounded.
	AreUnstable bool
}

// inputsOf also writes the references for the small sizes.
func (e *evaluator) inputsOf(ctx context.Context, t *target) (inputs, error) {
	return once(e, "inputs-"+t.name, func() (best inputs, err error) {
		program, err := e.link(ctx, t, t.Expanded, nil, false)
		if err != nil {
			return best, err
		}
		all := t.smallSizes()
		chosen := report{checked: -1}
		for pattern := range patterns {
			var r report
			for _, sizes := range all {
				if r, err = e.drive(ctx, t, program, "probe", pattern, sizes); err != nil {
					return best, err
				}
			}
			isFarSteadier := r.checked > chosen.checked-0.05 && r.moved < chosen.moved/100
			if r.checked > chosen.checked+0.05 || isFarSteadier {
				best, chosen = inputs{pattern, r.moved > unstable}, r
			}
		}
		return best, nil
	})
}

// sampleSizes returns some with about a fifth of a second's work, or nil.
func (t *target) sampleSizes(seconds float64) expr.Values {
	work := t.model.Work(t.timed)
	for most := t.largestSize(); most > 8; most -= most / 4 {
		if sizes := t.scaledSizes(1, most); sizes != nil && seconds*t.model.Work(sizes)/work < 0.2 {
			return sizes
		}
	}
	return nil
}

// timeBaseline returns the seconds of a call. For a slow one it scales the first time by how a sample's has changed since.
func (e *evaluator) timeBaseline(ctx context.Context, t *target, b baseline) (float64, error) {
	if b.Sample == nil {
		return e.timeOriginal(ctx, t, b.Pattern, t.timed, t.timed)
	}
	seconds, err := e.timeOriginal(ctx, t, b.Pattern, nil, b.Sample)
	return b.Seconds * seconds / b.SampleSeconds, err
}

func (e *evaluator) timeOriginal(ctx context.Context, t *target, pattern int, constants, sizes expr.Values) (float64, error) {
	program, err := e.link(ctx, t, t.Expanded, constants, false)
	if err != nil {
		return 0, err
	}
	r, err := e.drive(ctx, t, program, "time", pattern, sizes)
	return r.seconds, err
}
