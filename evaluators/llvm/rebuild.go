package llvm

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/attune/attune/core"
	"github.com/attune/attune/evaluators/llvm/internal/object"
	"github.com/attune/attune/evaluators/llvm/internal/recipe"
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
		var size object.Size
		for _, s := range t.sources {
			if objects[s], err = e.make(ctx, t, s, choice.Point); err != nil {
				return nil, nil, err
			}
			file, err := readObject(objects[s])
			if err := errors.Join(err, s.checkImports(file.imports)); err != nil {
				return nil, nil, err
			}
			size = size.Plus(file.size)
		}
		all = append(all, metrics(size))
	}
	return objects, all, nil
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

// make builds one source from its export, once in a run, and returns the object.
func (e *evaluator) make(ctx context.Context, t *target, s *source, p *core.Point) (string, error) {
	o, err := e.object(t, s, p)
	if err != nil {
		return "", err
	}
	r := recipe.Recipe{Tools: e.Tools, Objects: []recipe.Object{o}}
	text, err := r.Makefile()
	if err != nil {
		return "", err
	}
	dir := e.scratch("make-" + core.HashOf(text).String())
	path := filepath.Join(dir, s.Stem+".o")
	if _, err := os.Stat(path); err == nil {
		return path, nil
	}
	err = r.Make(ctx, dir)
	if failed, ok := errors.AsType[*toolchain.Error](err); ok {
		return "", &core.Failure{Cause: core.CauseBuild, Message: fmt.Sprintf("the export does not build (%v)", failed.Err), Output: ending(failed.Stderr)}
	}
	return path, err
}

// ending keeps a program's last words.
func ending(output string) string { return output[max(0, len(output)-2000):] }
