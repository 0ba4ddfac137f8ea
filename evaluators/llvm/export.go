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
	"github.com/attune/attune/evaluators/llvm/internal/phases"
	"github.com/attune/attune/evaluators/llvm/internal/recipe"
	"github.com/attune/attune/evaluators/llvm/internal/toolchain"
)

func (e *evaluator) chooseOptFlags(registry *phases.Registry) {
	e.OptFlags = append([]string{"-preserve-bc-uselistorder=false", "-discard-value-names", "-relocation-model=" + e.Machine.Relocation}, e.Machine.Flags...)
	// Without this flag, opt checks IR that has debug information even when told
	// not to, and so rejects the way that the Makefile hides functions.
	const trustInput = "disable-auto-upgrade-debug-info"
	if e.Parts = !e.Machine.Debug || registry.HasFlag(trustInput); e.Machine.Debug && e.Parts {
		e.OptFlags = append(e.OptFlags, "-"+trustInput)
	}
}

func (e *evaluator) Export(_ context.Context, choices []core.Choice) (*core.Export, error) {
	r := recipe.Recipe{
		Tools: e.Tools, Dir: e.setup.Dir,
		Baseline: e.Settings.baselineFlags(), FrontEnd: e.Settings.frontEndFlags(), BackEnd: e.Settings.backEndFlags(),
		Opt: e.OptFlags,
	}
	for _, choice := range choices {
		s, err := e.source(choice.Target)
		if err != nil {
			return nil, err
		}
		o := recipe.Object{Source: s.argument(), Stem: s.Stem, Frozen: s.Frozen, Tuned: choice.Point != nil}
		if o.Tuned {
			if o.Sequence, o.Parts, err = e.resolve(s, *choice.Point); err != nil {
				return nil, err
			}
			for name := range o.Parts {
				if !recipe.Nameable(name) || slices.Contains(s.Frozen, name) {
					delete(o.Parts, name)
				}
			}
			o.Options = optionFlags(*choice.Point)
		}
		r.Objects = append(r.Objects, o)
	}
	makefile, err := r.Makefile()
	return &core.Export{Files: map[string][]byte{"Makefile": makefile}, Command: []string{"make", "-C"}}, err
}

func (e *evaluator) Rebuild(ctx context.Context, choices []core.Choice) (all []core.Metrics, err error) {
	objects := map[*source]string{}
	for _, choice := range choices {
		s, err := e.source(choice.Target)
		if err != nil {
			return nil, err
		}
		if objects[s], err = e.make(ctx, s, choice); err != nil {
			return nil, err
		}
		size, imports, _, err := readObject(objects[s])
		if err != nil {
			return nil, err
		}
		if err := s.checkImports(slices.Sorted(maps.Keys(imports))); err != nil {
			return nil, err
		}
		all = append(all, metrics(size))
	}
	if e.Check != nil {
		err = e.check(ctx, objects)
	}
	return all, err
}

// make builds one choice from its export, once in a run, and returns the object.
func (e *evaluator) make(ctx context.Context, s *source, choice core.Choice) (string, error) {
	export, err := e.Export(ctx, []core.Choice{choice})
	if err != nil {
		return "", err
	}
	dir := e.scratch("make-" + core.HashOf(export.Files["Makefile"]).String())
	path := filepath.Join(dir, s.Stem+".o")
	if _, err := os.Stat(path); err == nil {
		return path, nil
	}
	command, err := export.Write(dir)
	if err != nil {
		return "", err
	}
	_, err = toolchain.Output(ctx, "", command...)
	if failed, ok := errors.AsType[*toolchain.Error](err); ok {
		return "", &core.Failure{Cause: core.CauseBuild, Message: fmt.Sprintf("the export does not build (%v)", failed.Err), Output: ending(failed.Stderr)}
	}
	return path, err
}

// ending keeps a program's last words.
func ending(output string) string { return output[max(0, len(output)-2000):] }
