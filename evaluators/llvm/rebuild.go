package llvm

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"

	"github.com/attune/attune/core"
	"github.com/attune/attune/evaluators/internal/cproject"
	"github.com/attune/attune/evaluators/internal/cproject/object"
	"github.com/attune/attune/evaluators/llvm/internal/recipe"
	"github.com/attune/attune/evaluators/llvm/internal/survey"
)

// buildChoices builds the choices from their export, and returns the objects by source.
func (e *evaluator) buildChoices(
	ctx context.Context, choices []core.Choice,
) (objects map[*source]string, all []core.Metrics, err error) {
	objects = map[*source]string{}
	for _, choice := range choices {
		t, err := e.target(choice.Target)
		if err != nil {
			return nil, nil, err
		}
		build, err := e.buildTarget(ctx, t, choice.Point, objects)
		if err != nil {
			return nil, nil, err
		}
		if build.Broken != "" {
			return nil, nil, &core.Failure{Cause: core.CauseGuard, Message: build.Broken}
		}
		all = append(all, build.Metrics)
	}
	return objects, all, nil
}

// buildTarget builds a point, or takes the baseline for nil, and adds its files to objects.
func (e *evaluator) buildTarget(
	ctx context.Context, t *target, p *core.Point, objects map[*source]string,
) (*core.Build, error) {
	if p == nil {
		for _, s := range t.sources {
			objects[s] = s.Object
		}
		return t.baseline(), nil
	}
	r, err := e.repair(ctx, t, *p)
	if err != nil {
		return nil, err
	}
	if r.Failure != nil {
		return nil, r.Failure
	}
	p = &r.Point
	whole := t.newTotal()
	for _, s := range t.sources {
		code, err := e.buildSource(ctx, t, s, p)
		if err != nil {
			return nil, err
		}
		objects[s] = code.Object
		whole.add(nil, code.Size, code.Hash)
		whole.checkFunctions(s, code.Functions)
	}
	return whole.build(), nil
}

// Rebuild implements [core.Exporter].
func (e *evaluator) Rebuild(ctx context.Context, choices []core.Choice) ([]core.Metrics, error) {
	objects, all, err := e.buildChoices(ctx, choices)
	if err != nil {
		return nil, err
	}
	for _, p := range e.Programs {
		if p.Expected == nil || !slices.ContainsFunc(p.Sources, func(s *source) bool { return objects[s] != "" }) {
			continue
		}
		linked, err := e.link(ctx, p, objects)
		if err != nil {
			return nil, err
		}
		measured, err := e.runCheck(ctx, p, linked)
		if err != nil {
			return nil, err
		}
		if !e.dynamic || len(choices) != 1 {
			continue
		}
		if p.simulated() {
			maps.Copy(all[0], measured)
		} else if choice := choices[0]; choice.Point != nil {
			path := e.exportedProgram(programKey(choice.Target, *choice.Point, false))
			if err := os.WriteFile(path, linked, 0o666); err != nil {
				return nil, err
			}
		}
	}
	return all, nil
}

// FunctionSizes implements [core.Sizer].
func (e *evaluator) FunctionSizes(ctx context.Context, choice core.Choice) (map[string]float64, error) {
	if e.dynamic {
		return nil, errors.ErrUnsupported
	}
	objects, _, err := e.buildChoices(ctx, []core.Choice{choice})
	if err != nil {
		return nil, err
	}
	sizes := map[string]float64{}
	for _, path := range objects {
		file, err := object.Read(path)
		if err != nil {
			return nil, err
		}
		for symbol, size := range file.FunctionSizes() {
			sizes[object.SourceName(symbol)] += float64(size)
		}
	}
	return sizes, nil
}

// buildSource builds one source from its export, once in a run.
func (e *evaluator) buildSource(ctx context.Context, t *target, s *source, p *core.Point) (*survey.Code, error) {
	o, err := e.object(t, s, p)
	if err != nil {
		return nil, err
	}
	text, err := recipe.Recipe{Tools: e.Tools, Objects: []recipe.Object{o}}.Makefile()
	if err != nil {
		return nil, err
	}
	dir := e.scratch("make-" + core.HashOf(text).String())
	var code *survey.Code
	if e.buildsInProcess(s) {
		code, err = e.surveyor().TunedInProcess(ctx, o, dir)
	} else {
		code, err = e.surveyor().Tuned(ctx, o, dir)
	}
	if failed, ok := errors.AsType[*cproject.ToolError](err); ok {
		message := fmt.Sprintf("the export does not build (%v)", failed.Err)
		return nil, &core.Failure{Cause: core.CauseBuild, Message: message, Output: failed.Tail()}
	}
	return code, err
}
