package llvm

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/attune/attune/evaluators/internal/cproject/cflags"
	"github.com/attune/attune/evaluators/llvm/internal/toolchain"
)

// resolveFlags gives a source its compiler, its flags and its levels.
func (e *evaluator) resolveFlags(ctx context.Context, s *source) (err error) {
	f := &s.Flags
	if f.Compiler == nil {
		f.Compiler = []string{e.Tools.Clang}
	} else if s.clang.Version != e.Tools.Version {
		return fmt.Errorf("it is built by %s, and this run tunes for %s", s.clang.Version, e.Tools.Version)
	}
	var level string
	f.Own, level, err = cflags.Clean(slices.Concat(s.given, s.settings.CFlags))
	if err != nil {
		return err
	}
	f.Own, err = toolchain.WithoutPrecompiled(ctx, s.Dir, f.Compiler, f.Own)
	if err != nil {
		return err
	}
	if cflags.IsIR(s.Argument) && s.Module == nil {
		// clang would take the IR for that of its own machine.
		ofModule, err := toolchain.FlagsOfIR(ctx, e.Tools, s.Dir, s.Argument)
		if err != nil {
			return err
		}
		f.Own = append(ofModule, f.Own...)
	}
	if s.Outputs != nil {
		// A project that names no level builds at -O0, unless its compiler is a wrapper that adds one.
		job, err := toolchain.AskDriverOnce(ctx, s.Dir, slices.Concat(f.Compiler, f.Own), s.Argument)
		if err != nil {
			return err
		}
		level = job.Level()
	}
	f.Baseline = cmp.Or(s.settings.Baseline, level)
	f.Search = searchLevel(f.Baseline, e.setup.Needs)
	f.Baseline = cmp.Or(f.Baseline, f.Search)
	return nil
}

// searchLevel is -O3 if the objective uses speed, unless it also uses a size and the
// baseline is a level for size.
func searchLevel(baseline string, needs []string) string {
	forSize := slices.ContainsFunc(needs, isStatic) && (baseline == "-Oz" || baseline == "-Os")
	if slices.ContainsFunc(needs, isDynamic) && !forSize {
		return "-O3"
	}
	return "-Oz"
}
