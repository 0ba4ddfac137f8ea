package llvm

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/attune/attune/core"
	"github.com/attune/attune/evaluators/internal/cproject"
	"github.com/attune/attune/evaluators/llvm/internal/engine"
	"github.com/attune/attune/evaluators/llvm/internal/toolchain"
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
	sources, err := e.apply(t, request)
	if err != nil {
		return nil, err
	}
	if e.dynamic {
		return e.buildProgram(ctx, t, request, sources)
	}
	return buildByFunction(t, sources)
}

// buildByFunction adds up the sizes of the functions. Those of one name in several sources are one part.
func buildByFunction(t *target, sources []*appliedSource) (*core.Build, error) {
	var (
		whole = t.newTotal()
		parts []*total
		named = map[string]*total{}
	)
	for _, a := range sources {
		sizes, err := a.sizes(whole.image != nil)
		if err != nil {
			return nil, err
		}
		whole.add(a.trace, sizes.Total, sizes.Code)
		whole.checkFunctions(a.source, a.withoutExtraFrames(sizes.Emitted))
		if whole.image != nil {
			whole.image.shareParts(a, sizes)
		}
		for i, f := range a.module.Functions() {
			if !isPart(f) {
				continue
			}
			if named[f.Name] == nil {
				named[f.Name] = &total{name: f.Name}
				parts = append(parts, named[f.Name])
			}
			named[f.Name].add(a.parts[i], sizes.Functions[i], core.Hash{})
		}
	}
	build := whole.build()
	for _, part := range parts {
		built := core.PartBuild{Name: part.name, Trace: part.trace}
		if !whole.blames(part.name) {
			built.Metrics = whole.sizeMetrics(part.size)
		}
		build.Parts = append(build.Parts, built)
	}
	return build, nil
}

func (a *appliedSource) sizes(isOfImage bool) (*engine.Sizes, error) {
	size := a.engine.SizeByFunction
	// Only the whole object shows which constants a placed function refers to.
	if sharesCode(a.Machine) || a.Guards.PlacesCode() {
		size = a.engine.SizeTogether
	}
	if isOfImage && cproject.IsBareARM(a.Machine.Triple) {
		size = a.engine.SizeAtOnce
	}
	sizes, err := size(a.module, a.options)
	if err != nil {
		return nil, generationFailed(err)
	}
	return sizes, nil
}

// sharesCode reports whether the code generator may work across functions. At
// -Oz, those for ARM and RISC-V outline common code and merge globals.
func sharesCode(m toolchain.Machine) bool {
	return !m.IsX86() || slices.ContainsFunc(m.Flags, func(flag string) bool {
		return strings.Contains(flag, "outliner") || strings.Contains(flag, "ipra")
	})
}

func generationFailed(err error) error {
	if _, ok := errors.AsType[*core.Failure](err); ok {
		return err
	}
	return &core.Failure{Cause: core.CauseBuild, Message: "code generation failed", Output: err.Error()}
}
