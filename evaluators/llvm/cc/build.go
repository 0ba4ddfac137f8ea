package cc

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"

	"github.com/attune/attune/evaluators/internal/cproject/cflags"
	"github.com/attune/attune/evaluators/llvm/internal/recipe"
	"github.com/attune/attune/evaluators/llvm/internal/survey"
)

// build makes a winner as the export's Makefile does, and holds it to the guards.
func (b *builder) build(ctx context.Context, o recipe.Object, m match, scratch string) (*survey.Code, error) {
	if !cflags.IsLevel(o.Flags.Baseline) || !cflags.IsLevel(o.Flags.Search) {
		return nil, errNoLevel
	}
	guarded := o
	guarded.Flags.Baseline = m.guardLevel
	if err := b.loadLibrary(); err != nil {
		return nil, err
	}
	own, err := b.surveyor().Take(ctx, guarded, filepath.Join(scratch, "own"))
	if err != nil {
		return nil, err
	}
	if m.point == nil && m.Baseline == m.guardLevel {
		return own.Baseline, nil
	}
	o.AfterBaseline = m.AfterBaseline || m.shared && own.Guards.Settled != ""
	o.Frozen = m.OptNone
	o.Includes = own.Includes
	code, err := b.compile(ctx, &o, m, own, scratch)
	if err != nil {
		return nil, err
	}
	own.Guards.BoundsTurns = m.Input != ""
	if violations := own.Guards.Check(code.Functions); violations != nil {
		return nil, fmt.Errorf("%s; tune again", violations[0].Message)
	}
	if own.Guards.Settled != "" && (!o.Steps().AfterBaseline || o.Flags.Baseline != m.guardLevel) {
		return nil, fmt.Errorf("it could lose %s, which the compiler has at %s; tune again", own.Guards.Settled, m.guardLevel)
	}
	if m.shared && o.Flags.Search == "-Oz" &&
		code.Size.Text+code.Size.Data >= own.Baseline.Size.Text+own.Baseline.Size.Data {
		return nil, errors.New("the shared sequence makes it no smaller")
	}
	return code, nil
}

// compile builds the object by its winner, which may be the baseline at another level than the command's.
func (b *builder) compile(
	ctx context.Context, o *recipe.Object, m match, own *survey.Survey, scratch string,
) (*survey.Code, error) {
	if m.point == nil {
		return b.surveyor().Baseline(ctx, *o, filepath.Join(scratch, "baseline"))
	}
	var parts bool
	o.Opt, parts = recipe.OptFlags(own.Machine, b.registry)
	if !parts && len(m.point.Parts) > 0 {
		return nil, fmt.Errorf("LLVM %d cannot build it with -g", b.tools.Major)
	}
	if m.shared {
		inlined := own.Inlined()
		m.Inlined = inlined.Functions
		m.InlinedCalls = inlined.Calls
	}
	if err := b.lookUpPhases(o, m); err != nil {
		return nil, err
	}
	if m.Input == "" || o.Includes != nil {
		return b.surveyor().Tuned(ctx, *o, scratch)
	}
	return b.surveyor().TunedInProcess(ctx, *o, scratch)
}

func (b *builder) surveyor() survey.Surveyor {
	return survey.Surveyor{Registry: b.registry, Library: b.library}
}
