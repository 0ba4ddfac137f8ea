package llvm

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"

	"github.com/attune/attune/core"
	"github.com/attune/attune/evaluators/internal/cproject/object"
	"github.com/attune/attune/evaluators/llvm/internal/mend"
	"github.com/attune/attune/evaluators/llvm/internal/survey"
	"github.com/attune/attune/evaluators/llvm/internal/verify"
)

// A repair is what has come of making a point that the search has found fit for the user to build.
//
// Its code can differ a little from a trial's, as [appliedSource.estimate] and package inprocess explain, so a function may
// break a guard that it kept in its trial. And no trial has been through the built-in check.
type repair struct {
	Point core.Point
	// Examination is nil if the check has not run.
	Examination *core.Examination
	// Failure is nil unless the point is to be rejected.
	Failure *core.Failure
}

// repair does so once in a run, whichever evaluator asks. A point that cannot be repaired stays as it is.
func (e *evaluator) repair(ctx context.Context, t *target, p core.Point) (*repair, error) {
	path := e.scratch("repair-" + programKey(t.name, p, false).String())
	r := &repair{}
	saved, err := os.ReadFile(path)
	if !errors.Is(err, fs.ErrNotExist) {
		return r, errors.Join(err, json.Unmarshal(saved, r))
	}
	if err := e.extendTimeout(t.buildTimeout() + 10*(e.exportTime(t)+t.examineTime())); err != nil {
		return nil, err
	}
	r, err = e.mend(ctx, t, p)
	if failure, isFailure := errors.AsType[*core.Failure](err); isFailure {
		return &repair{Point: p, Failure: failure}, nil
	}
	if err != nil {
		return nil, err
	}
	saved, err = json.Marshal(r)
	return r, errors.Join(err, object.Replace(path, saved))
}

func (e *evaluator) mend(ctx context.Context, t *target, p core.Point) (*repair, error) {
	m := &mend.Mender{Point: p, IsCovered: e.hasUsersCheck(t), Version: e.Tools.Version}
	if !e.dynamic {
		build, err := e.build(ctx, t, core.Request{Point: p})
		if err != nil {
			return nil, err
		}
		if build.Broken != "" {
			return nil, &core.Failure{Cause: core.CauseGuard, Message: build.Broken}
		}
		m.Fallbacks, err = e.fallbacks(t, p)
		if err != nil {
			return nil, err
		}
	}
	if m.Fallbacks != nil && !e.buildsInProcess(t.sources[0]) {
		// The engine gives the Makefile's code much sooner, and that is enough for the guards.
		if _, _, err := m.Mend(func(p core.Point) ([]mend.Built, error) { return e.buildByEngine(ctx, t, p) }); err != nil {
			return nil, err
		}
	}
	if t.program.Settings.Verify {
		m.Checker = &verify.Checker{Library: e.library, RunOpt: verify.OptAt(ctx, e.Tools.Opt)}
	}
	_, failure, err := m.Mend(func(p core.Point) ([]mend.Built, error) { return e.buildSources(ctx, t, p) })
	if failure == nil {
		p = m.Point
	}
	return &repair{p, m.Examination, failure}, err
}

func (e *evaluator) hasUsersCheck(t *target) bool {
	return t.program.Settings.Check != nil || e.project != nil && e.project.HasCheck
}

// fallbacks returns nil for a target whose functions cannot have sequences of their own.
func (e *evaluator) fallbacks(t *target, p core.Point) (fallbacks [][]string, err error) {
	o, err := e.object(t, t.sources[0], &p)
	if err != nil || !e.hasParts(t) {
		return nil, err
	}
	isUnknown := func(name string) bool { return t.phases[name] == nil }
	for _, sequence := range mend.Fallbacks(t.sources[0].Machine, o.Steps().AfterBaseline) {
		fallbacks = append(fallbacks, slices.DeleteFunc(sequence, isUnknown))
	}
	return fallbacks, nil
}

// buildSources builds them as the user will.
func (e *evaluator) buildSources(ctx context.Context, t *target, p core.Point) (all []mend.Built, err error) {
	for _, s := range t.sources {
		built := mend.Built{Guards: s.Guards, BaselineIR: s.BaselineIR}
		built.Recipe, err = e.object(t, s, &p)
		if err != nil {
			return nil, err
		}
		built.Code, err = e.buildSource(ctx, t, s, &p)
		if err != nil {
			return nil, err
		}
		all = append(all, built)
	}
	return all, nil
}

func (e *evaluator) buildByEngine(ctx context.Context, t *target, p core.Point) (all []mend.Built, err error) {
	sources, err := e.apply(t, core.Request{Point: p})
	if err != nil {
		return nil, err
	}
	for _, a := range sources {
		built := mend.Built{Guards: a.Guards}
		built.Recipe, err = e.object(t, a.source, &p)
		if err != nil {
			return nil, err
		}
		built.Code, err = e.generate(ctx, a)
		if err != nil {
			return nil, generationFailed(err)
		}
		all = append(all, built)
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
	return e.surveyor().Generate(ctx, ir, o, e.scratch(fmt.Sprint("generated-", os.Getpid())))
}

// Examine implements [core.Examiner].
func (e *evaluator) Examine(ctx context.Context, choice core.Choice) (*core.Examination, error) {
	t, err := e.target(choice.Target)
	if err != nil || choice.Point == nil {
		return nil, err
	}
	r, err := e.repair(ctx, t, *choice.Point)
	if err != nil {
		return nil, err
	}
	return r.Examination, nil
}
