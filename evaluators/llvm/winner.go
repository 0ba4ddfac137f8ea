package llvm

import (
	"context"
	"maps"
	"os"
	"slices"

	"github.com/attune/attune/evaluators/internal/cproject"
	"github.com/attune/attune/evaluators/internal/cproject/guard"
	"github.com/attune/attune/evaluators/llvm/internal/entry"
	"github.com/attune/attune/evaluators/llvm/internal/mend"
	"github.com/attune/attune/internal/winners"
)

// This file writes what attune cc needs to know of a winner.

// describe returns what the winners file has for any source.
func (s *source) describe() winners.Source {
	return winners.Source{Path: s.Path, Stamp: s.stamp, Baseline: s.Flags.Baseline, Level: s.Flags.Search, Link: s.Module != nil}
}

// describeWinner takes nil for the baseline.
func (e *evaluator) describeWinner(ctx context.Context, t *target, r *repair) (winners.Winner, error) {
	winner := winners.Winner{Target: t.name, Baseline: r == nil}
	if r == nil {
		winner.Size = t.baselineSize()
	}
	if r == nil && e.project != nil {
		return winner, nil // attune cc then spends no time on it.
	}
	for _, s := range t.sources {
		winner.Sources = append(winner.Sources, s.describe())
	}
	if r == nil {
		return winner, nil
	}
	winner.Point = winners.PointOf(r.Point, e.unsetOptions(t))
	if r.Failure != nil {
		return winner, nil // It is exported only to show that, and without stamps attune cc does not use it.
	}
	built, err := e.buildSources(ctx, t, r.Point)
	if err != nil {
		return winner, err
	}
	tuned := make([]entry.Tuned, len(built))
	for i, s := range t.sources {
		tuned[i], err = e.describeBuild(s, built[i], &winner.Sources[i])
		if err != nil {
			return winner, err
		}
	}
	entry.Write(&winner, tuned)
	return winner, nil
}

// describeBuild fills in a source of the winners file, and returns what its entries are made from.
func (e *evaluator) describeBuild(s *source, b mend.Built, to *winners.Source) (entry.Tuned, error) {
	to.InProcess = e.buildsInProcess(s)
	firstPath := b.First
	if s.Module != nil {
		firstPath = e.describeModule(s, b.Recipe.Steps().AfterBaseline, to)
	}
	first, err := os.ReadFile(firstPath)
	if err != nil {
		return entry.Tuned{}, err
	}
	t, err := entry.Describe(e.library, b, first, s.Shares, to)
	kept := slices.Concat(s.Guards.Kept(s.Guards.Functions), s.Guards.Kept(b.Functions))
	maps.DeleteFunc(t.Saves, func(name string, _ int64) bool {
		return !slices.ContainsFunc(kept, func(f *guard.Function) bool { return f.Name == name })
	})
	return t, err
}

// describeModule fills in what only a link has. It returns the file of the module that the link merges, by which
// attune cc knows it even if the phases start after the linker's own.
func (e *evaluator) describeModule(s *source, afterBaseline bool, to *winners.Source) (merged string) {
	to.Imports = slices.Sorted(slices.Values(s.Module.Imports))
	untouched := s.Module.Untouched
	if untouched == nil || afterBaseline {
		return s.Module.Merged
	}
	pathOf := cproject.PortablePaths(slices.Collect(maps.Keys(untouched.Sources)), e.setup.Dir)
	to.Untouched = map[string]bool{}
	for path, isUntouched := range untouched.Sources {
		to.Untouched[pathOf(path)] = isUntouched
	}
	to.Names = untouched.Names
	to.Keeps = s.Module.LibraryFunctions
	return untouched.Merged
}
