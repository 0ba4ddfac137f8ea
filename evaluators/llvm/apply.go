package llvm

import (
	"os"
	"slices"

	"github.com/attune/attune/core"
	"github.com/attune/attune/evaluators/llvm/internal/engine"
	"github.com/attune/attune/evaluators/llvm/internal/irtext"
	"github.com/attune/attune/evaluators/llvm/internal/phases"
	"github.com/attune/attune/evaluators/llvm/internal/recipe"
)

// An appliedSource is one source after a point's phases.
type appliedSource struct {
	*source
	engine  *engine.Engine
	module  *engine.Module
	options []string
	trace   core.Trace
	parts   []core.Trace
}

func (e *evaluator) apply(t *target, request core.Request) (all []*appliedSource, err error) {
	for _, s := range t.sources {
		o, err := e.object(t, s, &request.Point)
		if err != nil {
			return nil, err
		}
		a := &appliedSource{source: s, options: o.Options}
		a.engine, err = e.engine(s, request.Fresh)
		if err != nil {
			return nil, err
		}
		if err := a.applySequence(o); err != nil {
			return nil, err
		}
		if err := a.applyParts(o); err != nil {
			return nil, err
		}
		all = append(all, a)
	}
	return all, nil
}

func (a *appliedSource) applySequence(o recipe.Object) (err error) {
	if o.AfterBaseline {
		a.module, err = a.baselineModule(o)
	} else {
		a.module, err = a.engine.Start(a.IRHash, func() ([]byte, error) { return os.ReadFile(a.IR) })
	}
	if err != nil {
		return err
	}
	a.trace = core.Trace{a.module.Hash()}
	for _, phase := range o.Sequence {
		if phase.Name == phases.Baseline.Name {
			a.module, err = a.baselineModule(o)
		} else {
			a.module, err = a.engine.Step(a.module, phase)
		}
		if err != nil {
			return err
		}
		a.trace = append(a.trace, a.module.Hash())
	}
	return nil
}

// baselineModule returns the state that [phases.Baseline] leads to.
func (a *appliedSource) baselineModule(o recipe.Object) (*engine.Module, error) {
	m, err := a.engine.Start(a.BaselineIRHash, func() ([]byte, error) { return os.ReadFile(a.BaselineIR) })
	if err != nil || !o.MarksForSize() {
		return m, err
	}
	var names []string
	for _, f := range m.Functions() {
		if !slices.Contains(a.Frozen, f.Name) {
			names = append(names, f.Name)
		}
	}
	return a.engine.Step(m, phases.ForSize(names))
}

func (a *appliedSource) applyParts(o recipe.Object) (err error) {
	sequences := make([][]*phases.Phase, len(a.module.Functions()))
	for i, f := range a.module.Functions() {
		if isPart(f) {
			sequences[i] = o.Parts[f.Name]
		}
	}
	a.module, a.parts, err = a.engine.ApplyParts(a.module, sequences)
	return err
}

func isPart(f irtext.Function) bool { return !f.Borrowed && !f.Frozen && recipe.Nameable(f.Name) }
