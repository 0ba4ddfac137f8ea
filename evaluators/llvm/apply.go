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
		orders, err := s.useOrders()
		if err != nil {
			return nil, err
		}
		a.module = a.module.WithUseOrders(orders)
		all = append(all, a)
	}
	return all, nil
}

func (a *appliedSource) applySequence(o recipe.Object) (err error) {
	a.module, err = a.firstModule(o, o.AfterBaseline)
	if err != nil {
		return err
	}
	a.trace = core.Trace{a.module.Hash()}
	var decided core.Hash
	for _, phase := range o.Sequence {
		if phase.Name == phases.Baseline.Name {
			a.module, err = a.firstModule(o, true)
		} else {
			a.module, err = a.engine.Step(a.module, phase)
		}
		if err != nil {
			return err
		}
		state := a.module.Hash()
		if phase.Name == phases.Baseline.Name && !o.AfterBaseline {
			decided = core.HashOf(decided.String(), phase.Name) // It changes what inline-as-baseline does.
		}
		if phase.Decision != nil {
			// A decision lasts, for a later phase to follow, even if it has changed no code.
			decided = core.HashOf(decided.String(), phase.Name)
			// Whether it has run already depends on the phases after it, which a state must not.
			state = core.HashOf(a.trace.End().String(), "a decision")
		}
		if !decided.IsZero() {
			state = core.HashOf(state[:], decided[:])
		}
		a.trace = append(a.trace, state)
	}
	return nil
}

// firstModule returns the front end's state, or the one that [phases.Baseline] leads to.
func (a *appliedSource) firstModule(o recipe.Object, afterBaseline bool) (*engine.Module, error) {
	path, hash := a.IR, a.IRHash
	if afterBaseline {
		path, hash = a.BaselineIR, a.BaselineIRHash
	}
	m, err := a.engine.Start(hash, func() ([]byte, error) { return os.ReadFile(path) })
	if err != nil || !o.MarksForSize(afterBaseline) {
		return m, err
	}
	var names []string
	for _, f := range m.Functions() {
		if !f.Frozen {
			names = append(names, f.Name)
		}
	}
	return a.engine.Step(m, phases.ForSize(names))
}

func (a *appliedSource) applyParts(o recipe.Object) (err error) {
	sequences := make([][]*phases.Phase, len(a.module.Functions()))
	for i, f := range a.module.Functions() {
		if a.isPart(f) {
			sequences[i] = o.Parts[f.Name]
		}
	}
	a.module, a.parts, err = a.engine.ApplyParts(a.module, sequences)
	return err
}

func (s *source) isPart(f irtext.Function) bool {
	return !f.Borrowed && !f.Frozen && recipe.Nameable(f.Name) && !slices.Contains(s.Costly, f.Name)
}
