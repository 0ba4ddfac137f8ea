package rtl

import (
	"context"
	"maps"
	"slices"

	"github.com/attune/attune/core"
	"github.com/attune/attune/evaluators/arm"
	"github.com/attune/attune/evaluators/rtl/internal/counts"
	"github.com/attune/attune/evaluators/rtl/internal/emit"
)

// run links some code, runs it and checks its output. Without cycles it is quicker.
func (e *evaluator) run(ctx context.Context, code []*emit.Code, withCycles bool) (*arm.Outcome, error) {
	linked, err := e.program.link(code)
	if err != nil {
		return nil, &core.Failure{Cause: core.CauseBuild, Message: err.Error()}
	}
	options := arm.Options{Model: arm.NoCycles, Branches: true}
	if withCycles {
		options.Model = e.Model
	}
	m, err := arm.Load(linked.ELF, options)
	if err != nil {
		return nil, err
	}
	defer m.Close()
	return e.check.RunLoaded(ctx, m)
}

// profileOf returns a function's share of a run, which is empty if it did not run.
func profileOf(o *arm.Outcome, t *target) arm.Function {
	for _, f := range o.Profile.Functions {
		if f.Name == t.start.Name && !f.Library {
			return f
		}
	}
	return arm.Function{}
}

func metricsOf(code *emit.Code, f arm.Function) core.Metrics {
	return core.Metrics{size: float64(code.Size()), instructions: float64(f.Instructions), cycles: float64(f.Cycles)}
}

// dynamic returns the metrics that a trial gets from a run.
func (e *evaluator) dynamic(all core.Metrics) core.Metrics {
	m := maps.Clone(all)
	delete(m, size)
	if !e.timed {
		delete(m, cycles)
	}
	return m
}

// observe runs the baseline with other code for one function, and learns from that. It
// returns how often each word ran.
func (e *evaluator) observe(
	ctx context.Context, t *target, code *emit.Code, withCycles bool,
) (arm.Function, []uint64, error) {
	all := slices.Clone(e.baseline)
	all[t.index] = code
	outcome, err := e.run(ctx, all, withCycles)
	if err != nil {
		return arm.Function{}, nil, err
	}
	f := profileOf(outcome, t)
	runs := make([]uint64, len(code.Words))
	taken := make([]uint64, len(code.Words))
	for _, b := range f.Blocks {
		first := uint64(b.Address-f.Address) / 4
		for at := first; at < first+b.Instructions/b.Runs; at++ {
			runs[at] = b.Runs
		}
		taken[first+b.Instructions/b.Runs-1] = b.Taken
	}
	shape := counts.New(code)
	if times := shape.Learn(runs, taken); times != nil {
		t.flows[shape.Key] = times
	}
	return f, runs, nil
}

func (e *evaluator) Measure(ctx context.Context, request core.Request) (core.Metrics, error) {
	t, end, _, err := e.walk(request)
	if err != nil {
		return nil, err
	}
	if t.neverRuns() {
		return e.dynamic(t.metrics), nil
	}
	code := emit.Finish(end.Function)
	f, _, err := e.observe(ctx, t, code, e.timed)
	return e.dynamic(metricsOf(code, f)), err
}
