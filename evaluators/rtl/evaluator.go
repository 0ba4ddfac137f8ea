package rtl

import (
	"context"
	"fmt"
	"maps"
	"runtime/debug"
	"slices"

	"github.com/hashicorp/go-hclog"

	"github.com/attune/attune/core"
	"github.com/attune/attune/evaluators/arm"
	"github.com/attune/attune/evaluators/internal/cproject"
	"github.com/attune/attune/evaluators/internal/setting"
	"github.com/attune/attune/evaluators/rtl/internal/emit"
	"github.com/attune/attune/evaluators/rtl/internal/ir"
	"github.com/attune/attune/evaluators/rtl/internal/phases"
)

// revision is part of every fingerprint. Raise it with any change that gives a point
// other states, code or metrics.
const revision = 2

// The metrics. Each is of one function, without what it calls.
const (
	size         = "size"
	instructions = "instructions"
	cycles       = "cycles"
)

type evaluator struct {
	settings
	setup   core.Setup
	program *Program
	// targets has one for each function, and baseline their code.
	targets  []*target
	baseline []*emit.Code
	check    *arm.Check
	// timed says that the objective uses cycles, which only a run can tell.
	timed       bool
	fingerprint core.Hash
	// recent is the target whose states are kept.
	recent *memo
}

// A target is a function.
type target struct {
	index int
	start *ir.Function
	// batch is the batch compiler's active phases, and metrics its result.
	batch   string
	metrics core.Metrics
	// flows has what runs have taught, by the key of a control flow.
	flows map[string][]uint64
}

// neverRuns reports whether the program never calls the function.
func (t *target) neverRuns() bool { return t.metrics[instructions] == 0 }

// Open starts the evaluator that searches orders of phases for each function of a
// program. Pass it to plugins.ServeEvaluator.
func Open(ctx context.Context, setup core.Setup, _ hclog.Logger) (core.Evaluator, error) {
	e := &evaluator{setup: setup, timed: slices.Contains(setup.Needs, cycles)}
	if setting.HasSpace(setup) || len(setup.Targets) > 0 {
		return nil, setting.Errorf("use",
			"rtl has a space of its own, and a target for each function; remove [space], [[param]] and [[target]]")
	}
	if err := setup.Decode(&e.settings); err != nil {
		return nil, err
	}
	options, err := e.options(setup.Dir)
	if err != nil {
		return nil, err
	}
	for _, source := range e.Sources {
		if _, err := cproject.FindFile(setup.Dir, "sources", source); err != nil {
			return nil, err
		}
	}
	e.check, err = arm.NewCheck(setup.Dir, e.Model, e.Args, e.Stdin, e.Inputs)
	if err != nil {
		return nil, err
	}
	e.program, err = Compile(e.Sources, options)
	if err != nil {
		return nil, err
	}
	// Phases leave much garbage, and little that lasts.
	debug.SetMemoryLimit(setup.Memory / 2)
	debug.SetGCPercent(800)
	ctx, cancel := context.WithTimeout(ctx, setup.Timeout)
	defer cancel()
	return e, e.runBaseline(ctx)
}

// runBaseline learns what the program must do from its build without any steps.
func (e *evaluator) runBaseline(ctx context.Context) error {
	for i, f := range e.program.ir.Functions {
		best, active := phases.Batch(f)
		e.targets = append(e.targets, &target{index: i, start: f, batch: active, flows: map[string][]uint64{}})
		e.baseline = append(e.baseline, emit.Finish(best))
	}
	for key, names := range map[string][]string{"functions": e.Functions, "steps": slices.Collect(maps.Keys(e.Steps))} {
		for _, name := range names {
			if _, err := e.target(name); err != nil {
				return setting.Errorf(key, "%v", err)
			}
		}
	}
	linked, err := e.program.link(e.baseline)
	if err != nil {
		return err
	}
	if err := e.check.Expect(ctx, linked.ELF); err != nil {
		return setting.Errorf("args", "the program fails as the batch compiler builds it: %v", err)
	}
	outcome := e.check.Baseline
	if e.Steps != nil {
		outcome, err = e.applyGivenSteps(ctx)
		if err != nil {
			return setting.Errorf("steps", "%v", err)
		}
	}
	for i, t := range e.targets {
		t.metrics = metricsOf(e.baseline[i], profileOf(outcome, t))
	}
	check := e.check.Fingerprint()
	e.fingerprint = core.HashOf(fmt.Append(nil, revision, e.timed, e.Steps), linked.ELF, check[:])
	return nil
}

func (e *evaluator) applyGivenSteps(ctx context.Context) (_ *arm.Outcome, err error) {
	for _, t := range e.targets {
		if steps, given := e.Steps[t.start.Name]; given {
			t.start, err = replay(t.start, steps)
			if err != nil {
				return nil, err
			}
			var best *ir.Function
			best, t.batch = phases.Batch(t.start)
			e.baseline[t.index] = emit.Finish(best)
		}
	}
	return e.run(ctx, e.baseline, true)
}

func (e *evaluator) target(name string) (*target, error) {
	i, err := e.program.find(name)
	if err != nil {
		return nil, err
	}
	return e.targets[i], nil
}
