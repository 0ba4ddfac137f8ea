package cc

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/attune/attune/core"
	"github.com/attune/attune/evaluators/internal/cproject/cflags"
	"github.com/attune/attune/evaluators/llvm/internal/entry"
	"github.com/attune/attune/evaluators/llvm/internal/inprocess"
	"github.com/attune/attune/evaluators/llvm/internal/recipe"
	"github.com/attune/attune/evaluators/llvm/internal/toolchain"
	"github.com/attune/attune/internal/paths"
	"github.com/attune/attune/internal/winners"
)

// A match is a winner for a source of some path.
type match struct {
	winners.Source
	winner winners.Winner
	// point is nil for the baseline.
	point *winners.Point
	// root is the folder that Path leads from.
	root string
	// shared marks the global point, which was not tuned for this source.
	shared bool
	// guardLevel is the level of the build that the winner must keep the guards of.
	guardLevel string
}

// matchesOf returns the winners whose paths are the end of a source's, the longest first.
func (b *builder) matchesOf(source string) (matches []match) {
	full := filepath.Clean(paths.Within(b.dir, source))
	for _, winner := range b.file.Winners {
		for _, s := range winner.Sources {
			root, matched := strings.CutSuffix(full, "/"+s.Path)
			if matched && !s.Link {
				matches = append(matches, newMatch(winner, s, root))
			}
		}
	}
	slices.SortStableFunc(matches, func(a, b match) int { return len(b.Path) - len(a.Path) })
	return matches
}

// matchesOfLink returns the winners for the output of a link, the module's first.
func (b *builder) matchesOfLink(command cflags.Command) (matches []match) {
	for _, winner := range b.file.Winners {
		for _, s := range winner.Sources {
			if s.Link && !winner.Baseline && s.Path == filepath.Base(command.Program(b.dir)) {
				matches = append(matches, newMatch(winner, s, ""))
			}
		}
	}
	slices.SortStableFunc(matches, func(a, b match) int { return len(b.Functions) - len(a.Functions) })
	return matches
}

func newMatch(winner winners.Winner, s winners.Source, root string) match {
	m := match{Source: s, winner: winner, root: root}
	if !winner.Baseline {
		m.point = new(winner.Whole())
	}
	return m
}

// tune gives an object the levels and the phases of a winner.
func (b *builder) tune(o *recipe.Object, m match) error {
	if !cflags.IsLevel(m.Baseline) || !cflags.IsLevel(m.Level) {
		return errNoLevel
	}
	o.Flags.Baseline = m.Baseline
	o.Flags.Search = m.Level
	o.AfterBaseline = m.AfterBaseline
	o.Frozen = m.OptNone
	o.Inlined = entry.Inlined(m.Source)
	return b.lookUpPhases(o, m.point.Core())
}

var errNoLevel = errors.New("the winners file gives it no level such as -Oz; export it again")

func (b *builder) lookUpPhases(o *recipe.Object, p core.Point) error {
	if err := o.Tune(p, b.registry.Phase); err != nil {
		return fmt.Errorf("%w; tune again", err)
	}
	return nil
}

// choose returns the winner that is for a source and its flags, and gives the object its levels.
// The object comes with the flags of a command that compiles at a level.
func (b *builder) choose(ctx context.Context, o *recipe.Object, level string, matches []match) (match, error) {
	own := o.Flags.Own
	optimises := level != "-O0" && level != "-Og"
	for _, m := range b.likeliestFirst(ctx, *o, matches) {
		o.Flags.Own = own
		o.Flags.Baseline = m.Baseline
		o.Flags.Search = m.Level
		if isFor(ctx, o, m) {
			m.guardLevel = m.Baseline
			return m, nil
		}
		// A file that was tuned with no level among its flags has a winner for any that
		// optimises, if it keeps the guards there too.
		o.Flags.Own = slices.DeleteFunc(slices.Clone(own), cflags.IsLevel)
		if optimises && isFor(ctx, o, m) {
			m.guardLevel = level
			return m, nil
		}
	}
	if !b.shared || b.file.Global() == nil || !optimises {
		if matches != nil && matches[0].Flags != "" {
			return match{}, errOfFlags(matches[0])
		}
		return match{}, errors.New("it, a header or a flag has changed; tune again")
	}
	o.Flags.Own = own
	o.Flags.Baseline = level
	o.Flags.Search = b.file.Level
	return match{point: b.file.Global(), shared: true, guardLevel: level}, nil
}

func errOfFlags(m match) error {
	if m.Flags == winners.Outdated {
		return errors.New("the last update had no time to check it; run 'attune update' again")
	}
	return errors.New("a flag has changed; run 'attune update'")
}

// likeliestFirst is for a source with several winners, as when a project compiles it twice with other macros. It puts
// first the one that was tuned on just this code.
func (b *builder) likeliestFirst(ctx context.Context, o recipe.Object, matches []match) []match {
	if len(matches) == 1 {
		return matches
	}
	for i, m := range matches {
		if m.Flags == "" || b.tune(&o, m) != nil {
			continue
		}
		if ir, err := inprocess.FirstIR(ctx, o); err == nil && b.checkInput(ir, o, m) == nil {
			return slices.Concat(matches[i:i+1], matches[:i], matches[i+1:])
		}
	}
	return matches
}

// isFor looks only at the flags if a winner has entries for its functions. Those are compared later.
func isFor(ctx context.Context, o *recipe.Object, m match) bool {
	if m.Flags != "" {
		return m.Flags == entry.FlagsStamp(o.Flags.Own)
	}
	stamp, err := toolchain.Stamp(ctx, o.Dir, o.Flags, o.Source, m.root)
	return err == nil && stamp == m.Stamp
}
