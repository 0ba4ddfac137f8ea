package rtl

import (
	"context"
	"fmt"
	"slices"

	"github.com/attune/attune/core"
	"github.com/attune/attune/evaluators/rtl/internal/emit"
	"github.com/attune/attune/evaluators/rtl/internal/ir"
)

// Show takes edits in a sequence too. It fails for one that is not legal, or that changes
// the program's output.
func (e *evaluator) Show(ctx context.Context, request core.Request) ([]core.View, error) {
	t, err := e.target(request.Target)
	if err != nil {
		return nil, err
	}
	view := core.View{Name: t.start.Name, Baseline: t.metrics}
	f := t.start
	for i, phase := range slices.Concat([]string{""}, request.Point.Sequence) {
		next, step := f, core.Step{Phase: phase}
		if i > 0 {
			next, err = applyStep(f, phase)
			if err != nil {
				return nil, &core.Failure{Cause: core.CauseBuild, Message: err.Error()}
			}
		}
		if len(phase) > 1 {
			// After an edit, nothing that was learnt holds.
			t = &target{index: t.index, start: t.start, flows: map[string][]uint64{}}
		}
		if i == 0 || next != f {
			if err := e.fillStep(ctx, t, next, &step); err != nil {
				return nil, err
			}
		}
		f = next
		view.Steps = append(view.Steps, step)
	}
	return []core.View{view}, nil
}

// runsOf returns how often each word runs.
func (e *evaluator) runsOf(ctx context.Context, t *target, code *emit.Code) (runs []uint64, err error) {
	if t.metrics != nil && t.neverRuns() {
		return make([]uint64, len(code.Words)), nil
	}
	runs = t.infer(code)
	if runs == nil {
		_, runs, err = e.observe(ctx, t, code, false)
	}
	return runs, err
}

// fillStep gives a step the blocks and the metrics of a state.
func (e *evaluator) fillStep(ctx context.Context, t *target, f *ir.Function, step *core.Step) error {
	code := emit.Finish(f)
	plain := emit.Plain(f)
	runs, err := e.runsOf(ctx, t, code)
	if err != nil {
		return err
	}
	step.Metrics = core.Metrics{size: float64(code.Size()), instructions: sum(runs)}
	runs, err = e.runsOf(ctx, t, plain)
	if err != nil {
		return err
	}
	for b := range f.Blocks {
		shown := core.Block{Label: fmt.Sprint("L", b), Runs: -1}
		for _, in := range f.Blocks[b].Code {
			shown.Lines = append(shown.Lines, f.Text(&f.Blocks[b], &in))
		}
		for _, to := range f.Successors(b, nil) {
			shown.Successors = append(shown.Successors, fmt.Sprint("L", to))
		}
		if len(plain.Final.Blocks[b].Code) > 0 {
			shown.Runs = int64(runs[plain.Starts[b]])
		}
		step.Blocks = append(step.Blocks, shown)
	}
	return nil
}
