package cc

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"

	"github.com/attune/attune/evaluators/internal/cproject/cflags"
	"github.com/attune/attune/evaluators/llvm/internal/entry"
	"github.com/attune/attune/evaluators/llvm/internal/inprocess"
	"github.com/attune/attune/evaluators/llvm/internal/recipe"
	"github.com/attune/attune/evaluators/llvm/internal/survey"
	"github.com/attune/attune/internal/winners"
)

// build makes a winner as its run did, and holds it to the guards.
func (b *builder) build(ctx context.Context, o recipe.Object, m match, scratch string) (*survey.Code, winners.Status, error) {
	status := entry.AsTuned(m.winner, m.Source)
	own, err := b.survey(ctx, o, m, scratch)
	switch {
	case err != nil:
		return nil, status, err
	case m.point == nil && m.Baseline == m.guardLevel:
		return own.Baseline, status, nil
	case m.point == nil:
		code, err := b.surveyor().Baseline(ctx, o, filepath.Join(scratch, "baseline"))
		if err != nil {
			return nil, status, err
		}
		return code, status, checkBuild(code, o, m, own)
	}
	if err := b.prepare(&o, m, own); err != nil {
		return nil, status, err
	}
	if m.Flags != "" {
		ir, err := inprocess.FirstIR(ctx, o)
		if err != nil {
			return nil, status, err
		}
		if errors.Is(b.checkInput(ir, o, m), errChanged) {
			return b.carry(ctx, change{o, m, own, ir, scratch})
		}
	}
	code, err := b.compile(ctx, o, m, scratch)
	if err != nil {
		return nil, status, err
	}
	return code, status, checkBuild(code, o, m, own)
}

// survey builds the baseline that a winner is held to.
func (b *builder) survey(ctx context.Context, o recipe.Object, m match, scratch string) (*survey.Survey, error) {
	if !cflags.IsLevel(o.Flags.Baseline) || !cflags.IsLevel(o.Flags.Search) {
		return nil, errNoLevel
	}
	if err := b.loadLibrary(); err != nil {
		return nil, err
	}
	o.Flags.Baseline = m.guardLevel
	own, err := b.surveyor().Take(ctx, o, filepath.Join(scratch, "own"))
	if err != nil {
		return nil, err
	}
	own.Guards.BoundsTurns = m.InProcess
	if m.Placed != nil {
		own.Guards.PlaceApart(m.Placed)
	}
	return own, nil
}

// prepare gives an object the phases of its winner.
func (b *builder) prepare(o *recipe.Object, m match, own *survey.Survey) error {
	o.AfterBaseline = m.AfterBaseline || m.shared && own.Guards.Settled != ""
	o.Frozen = m.OptNone
	o.Includes = own.Includes
	o.Inlined = entry.Inlined(m.Source)
	if m.shared {
		o.Inlined = own.Inlined()
	}
	var parts bool
	o.Opt, parts = recipe.OptFlags(own.Machine, b.registry)
	if !parts && len(m.point.Parts) > 0 {
		return fmt.Errorf("LLVM %d cannot build it with -g", b.tools.Major)
	}
	return b.lookUpPhases(o, m.point.Core())
}

func (b *builder) compile(ctx context.Context, o recipe.Object, m match, dir string) (*survey.Code, error) {
	if m.InProcess && o.Includes == nil {
		return b.surveyor().TunedInProcess(ctx, o, dir)
	}
	return b.surveyor().Tuned(ctx, o, dir)
}

// checkBuild returns an error unless some code may take the place of the compiler's.
func checkBuild(code *survey.Code, o recipe.Object, m match, own *survey.Survey) error {
	if violations := own.Guards.Check(code.Functions); violations != nil {
		return fmt.Errorf("%s; tune again", violations[0].Message)
	}
	if m.shared && o.Flags.Search == "-Oz" && code.Size.Stored() >= own.Baseline.Size.Stored() {
		return errors.New("the shared sequence makes it no smaller")
	}
	return checkSettled(o, m, own)
}

func checkSettled(o recipe.Object, m match, own *survey.Survey) error {
	if own.Guards.Settled != "" && (!o.Steps().AfterBaseline || o.Flags.Baseline != m.guardLevel) {
		return fmt.Errorf("it could lose %s, which the compiler has at %s; tune again", own.Guards.Settled, m.guardLevel)
	}
	return nil
}

func (b *builder) surveyor() survey.Surveyor {
	return survey.Surveyor{Registry: b.registry, Library: b.library}
}
