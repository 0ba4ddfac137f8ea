package llvm

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"

	"github.com/attune/attune/core"
	"github.com/attune/attune/evaluators/llvm/internal/guard"
	"github.com/attune/attune/evaluators/llvm/internal/phases"
	"github.com/attune/attune/evaluators/llvm/internal/survey"
)

// repair returns the point that the user is to build for one that the search has found.
//
// Its code can differ a little from a trial's, as [appliedSource.estimate] and package inprocess explain. Among hundreds of
// functions, one may then break a guard that it kept in its trial, and that would cost the whole winner.
// So each such function is given the general sequences in turn, from clang's own on, until it keeps the guards.
func (e *evaluator) repair(ctx context.Context, t *target, p *core.Point) (*core.Point, error) {
	s := t.sources[0]
	if p == nil || len(p.Parts) == 0 || e.dynamic {
		return p, nil
	}
	if known := t.repaired[p.Hash()]; known != nil {
		return known, nil
	}
	if build, err := e.build(ctx, t, core.Request{Point: *p}); err != nil || build.Broken != "" {
		return p, nil // It has failed its trial, and is exported to show that.
	}
	repaired := p.Clone()
	tails := phases.SizeTails(s.Machine)[1:]
	if s.Guards.Settled != "" {
		tails = slices.Insert(tails, 0, nil) // That leaves the baseline's code.
	}
	for _, tail := range tails {
		violations, err := e.violationsOfWhole(ctx, t, &repaired)
		if _, isFailure := errors.AsType[*core.Failure](err); isFailure {
			return p, nil // Whoever builds the point will meet that failure.
		}
		if err != nil {
			return nil, err
		}
		if violations == nil {
			break
		}
		tail = slices.DeleteFunc(tail, func(name string) bool { return t.phases[name] == nil })
		for _, violation := range violations {
			for _, name := range violation.Functions {
				repaired.Parts[name] = tail
			}
		}
	}
	if t.repaired == nil {
		t.repaired = map[core.Hash]*core.Point{}
	}
	t.repaired[p.Hash()] = &repaired
	return &repaired, nil
}

// violationsOfWhole returns those of a point's real objects. The engine gives the Makefile's IR much sooner.
func (e *evaluator) violationsOfWhole(ctx context.Context, t *target, p *core.Point) (all []guard.Violation, err error) {
	if s := t.sources[0]; e.buildsInProcess(s) {
		code, err := e.buildSource(ctx, t, s, p)
		if err != nil {
			return nil, err
		}
		return s.Guards.Check(code.Functions), nil
	}
	sources, err := e.apply(t, core.Request{Point: *p})
	if err != nil {
		return nil, err
	}
	for _, a := range sources {
		code, err := e.generate(ctx, a)
		if err != nil {
			return nil, generationFailed(err)
		}
		all = append(all, a.Guards.Check(code.Functions)...)
	}
	return all, nil
}

// generate has clang make the object of the engine's module.
func (e *evaluator) generate(ctx context.Context, a *appliedSource) (*survey.Code, error) {
	ir, err := a.engine.LastIR(a.module)
	if err != nil {
		return nil, err
	}
	o := a.untuned()
	o.Options = a.options
	return e.surveyor().Generate(ctx, ir, o, e.scratch(fmt.Sprint("repair-", os.Getpid())))
}
