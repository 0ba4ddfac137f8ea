package llvm

import (
	"context"
	"errors"

	"github.com/attune/attune/core"
)

func (t *target) baseline() *core.Build {
	whole := t.newTotal()
	for _, s := range t.sources {
		whole.add(nil, s.Baseline, s.ObjectHash)
		whole.addFunctions(s, s.Guards.Functions)
		if s.Module != nil {
			whole.size = whole.image.Size // With ThinLTO, it is not made of one module.
		}
	}
	return whole.build()
}

func (e *evaluator) Build(ctx context.Context, request core.Request) (*core.Build, error) {
	t, err := e.target(request.Target)
	if err != nil {
		return nil, err
	}
	if request.Baseline {
		return t.baseline(), nil
	}
	if err := e.extendTimeout(t.buildTimeout()); err != nil {
		return nil, err
	}
	var build *core.Build
	err = e.hazards.Watch(t.stepTimeout(), func() (err error) {
		build, err = e.build(ctx, t, request)
		return err
	})
	if err != nil {
		return nil, err
	}
	return build, nil
}

func (e *evaluator) build(ctx context.Context, t *target, request core.Request) (*core.Build, error) {
	sources, err := e.apply(t, request)
	if err != nil {
		return nil, err
	}
	if e.dynamic {
		return e.buildProgram(ctx, t, request, sources)
	}
	return buildByFunction(t, sources)
}

// buildByFunction adds up the sizes of the functions.
func buildByFunction(t *target, sources []*appliedSource) (*core.Build, error) {
	whole := t.newTotal()
	for _, a := range sources {
		sizes, err := a.estimate()
		if err != nil {
			return nil, generationFailed(err)
		}
		whole.add(a.trace, sizes.Total, sizes.Code)
		whole.checkFunctions(a.source, sizes.Emitted)
		if whole.image != nil {
			whole.image.shareParts(a, sizes)
		}
		whole.addParts(a, sizes.Functions)
	}
	return whole.build(), nil
}

func generationFailed(err error) error {
	if _, ok := errors.AsType[*core.Failure](err); ok {
		return err
	}
	return &core.Failure{Cause: core.CauseBuild, Message: "code generation failed", Output: err.Error()}
}
