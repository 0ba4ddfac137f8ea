package llvm

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"

	"github.com/attune/attune/core"
	"github.com/attune/attune/evaluators/llvm/internal/recipe"
	"github.com/attune/attune/evaluators/llvm/internal/survey"
	"github.com/attune/attune/evaluators/llvm/internal/toolchain"
)

// makeAll builds the choices from their export, and returns the objects by source.
func (e *evaluator) makeAll(ctx context.Context, choices []core.Choice) (objects map[*source]string, all []core.Metrics, err error) {
	objects = map[*source]string{}
	for _, choice := range choices {
		t, err := e.target(choice.Target)
		if err != nil {
			return nil, nil, err
		}
		build, err := e.makeTarget(ctx, t, choice.Point, objects)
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

// makeTarget builds a point, or takes the baseline for nil, and adds its files to objects.
func (e *evaluator) makeTarget(ctx context.Context, t *target, p *core.Point, objects map[*source]string) (*core.Build, error) {
	if p == nil {
		for _, s := range t.sources {
			objects[s] = s.Object
		}
		return t.baseline(), nil
	}
	var whole targetTally
	for _, s := range t.sources {
		code, err := e.make(ctx, t, s, p)
		if err != nil {
			return nil, err
		}
		objects[s] = code.Object
		whole.add(nil, code.Size, code.Hash)
		whole.checkFunctions(s, code.Functions)
	}
	return whole.build(), nil
}

func (e *evaluator) Rebuild(ctx context.Context, choices []core.Choice) ([]core.Metrics, error) {
	objects, all, err := e.makeAll(ctx, choices)
	if err != nil {
		return nil, err
	}
	for _, p := range e.Programs {
		if p.Check == nil || !slices.ContainsFunc(p.Sources, func(s *source) bool { return objects[s] != "" }) {
			continue
		}
		program, err := e.link(ctx, p, objects)
		var measured core.Metrics
		if err == nil {
			measured, err = e.check(ctx, p, program)
		}
		if first := choices[0]; err == nil && e.dynamic && len(choices) == 1 && p.simulated() {
			maps.Copy(all[0], measured)
		} else if err == nil && e.dynamic && len(choices) == 1 && first.Point != nil {
			err = os.WriteFile(e.shipped(keyOf(first.Target, *first.Point, false)), program, 0o666)
		}
		if err != nil {
			return nil, err
		}
	}
	return all, nil
}

// make builds one source from its export, once in a run.
func (e *evaluator) make(ctx context.Context, t *target, s *source, p *core.Point) (*survey.Code, error) {
	o, err := e.object(t, s, p)
	if err != nil {
		return nil, err
	}
	text, err := recipe.Recipe{Tools: e.Tools, Objects: []recipe.Object{o}}.Makefile()
	if err != nil {
		return nil, err
	}
	code, err := survey.Tuned(ctx, e.Tools, o, e.scratch("make-"+core.HashOf(text).String()))
	if failed, ok := errors.AsType[*toolchain.Error](err); ok {
		message := fmt.Sprintf("the export does not build (%v)", failed.Err)
		return nil, &core.Failure{Cause: core.CauseBuild, Message: message, Output: ending(failed.Stderr)}
	}
	return code, err
}

// ending keeps a program's last words.
func ending(output string) string { return output[max(0, len(output)-2000):] }
