package llvm

import (
	"context"
	"fmt"
	"slices"

	"github.com/attune/attune/core"
	"github.com/attune/attune/evaluators/internal/cproject"
	"github.com/attune/attune/evaluators/internal/setting"
	"github.com/attune/attune/evaluators/llvm/internal/phases"
	"github.com/attune/attune/evaluators/llvm/internal/recipe"
	"github.com/attune/attune/evaluators/llvm/internal/survey"
)

// A baseSpace has what the spaces of a program's targets have in common.
type baseSpace struct {
	Phases  []*phases.Phase
	Options []phases.Option
	Starts  []phases.Start
}

// chooseBaseSpace gives a program its base space. Programs with the same flags share one.
func (e *evaluator) chooseBaseSpace(ctx context.Context, p *program) error {
	s := p.Sources[0]
	p.BaseSpace = fmt.Sprintf("%q %q %s", p.Settings.Phases, s.Flags.OfCode(), s.Flags.Search)
	if e.BaseSpaces[p.BaseSpace] != nil {
		return nil
	}
	base, err := e.newBaseSpace(ctx, s, p.Settings.Phases)
	if err != nil {
		return err
	}
	e.BaseSpaces[p.BaseSpace] = base
	return nil
}

// newBaseSpace takes the phases that the user has named, or else the baseline's with the extras
// and options that this LLVM has.
func (e *evaluator) newBaseSpace(ctx context.Context, s *source, names []string) (*baseSpace, error) {
	baseline, err := e.Registry.Pipeline(ctx, s.Dir, s.Flags.Compiler, s.Flags.OfCode(), s.Flags.Search)
	if err != nil {
		return nil, setting.Errorf("cflags", "%v", err)
	}
	base := &baseSpace{Starts: []phases.Start{{Sequence: baseline}}}
	usersOwn := names != nil
	if !usersOwn {
		forSpeed := s.Flags.Search != "-Oz"
		extras := e.Registry.SizeExtras(s.Machine)
		if forSpeed {
			extras = e.Registry.SpeedExtras(s.Machine)
		}
		names = slices.Concat(baseline, extras.Phases)
		base.Options = extras.Options
		base.Starts = append(base.Starts, extras.Starts...)
		if forSpeed {
			base.Starts[0], base.Starts[1] = base.Starts[1], base.Starts[0]
		}
	}
	known := map[string]bool{}
	for _, name := range names {
		if known[name] {
			continue
		}
		phase, err := e.Registry.Phase(name)
		if err == nil {
			err = e.checkPhase(ctx, s, phase, usersOwn)
		}
		if err == nil {
			base.Phases = append(base.Phases, phase)
			known[name] = true
		} else if usersOwn {
			return nil, setting.Errorf("phases", "%v", err)
		}
	}
	isUnknown := func(name string) bool { return !known[name] }
	for i, start := range base.Starts {
		base.Starts[i].Sequence = slices.DeleteFunc(slices.Clone(start.Sequence), isUnknown)
	}
	return base, nil
}

// checkPhase finds parameters and flags that LLVM rejects. A user's phase may
// do anything, so it is left to opt, which only parses it.
func (e *evaluator) checkPhase(ctx context.Context, s *source, phase *phases.Phase, usersOwn bool) error {
	if len(phase.Runs) != 1 {
		return nil // It is attune's own.
	}
	run := phase.Runs[0]
	if usersOwn {
		opt := []string{e.Tools.Opt, "-print-pipeline-passes", "-disable-output", "-passes=" + run.Pipeline}
		_, err := cproject.Output(ctx, "", append(opt, run.Flags...)...)
		return err
	}
	b, err := e.backEnd(s)
	if err != nil {
		return err
	}
	empty, err := b.machine.Parse([]byte("\n"))
	if err != nil {
		return err
	}
	defer empty.Close()
	return empty.Run(run.Pipeline, nil)
}

// phasesOf returns the base space's, then those about the target's own functions.
func (e *evaluator) phasesOf(t *target) []*phases.Phase {
	all := slices.Clone(e.BaseSpaces[t.program.BaseSpace].Phases)
	if t.offersBaselinePhase() {
		all = append(all, phases.Baseline)
	}
	if !t.offersDecisions() {
		return all
	}
	s := t.sources[0]
	for _, name := range s.Inlinable {
		all = append(all, phases.Decision{Callee: name, Inline: true}.Phase(), phases.Decision{Callee: name}.Phase())
	}
	for _, alternative := range t.alternatives() {
		if alternative.Caller != "" {
			all = append(all, alternative.Phase())
		}
	}
	return all
}

// offersDecisions reports whether the target has phases about the inlining of single functions. In
// another source, a function of the same name might not bear inlining.
func (t *target) offersDecisions() bool {
	return len(t.sources) == 1 && t.program.Settings.Phases == nil
}

// alternatives returns those to the baseline's inlining, if the target's starts follow that.
func (t *target) alternatives() []survey.Alternative {
	if s := t.sources[0]; t.offersDecisions() && s.Flags.Search == "-Oz" && s.Costly == nil {
		return s.Alternatives
	}
	return nil
}

// offersBaselinePhase reports whether [phases.Baseline] is among the target's phases. At -O0 its IR
// forbids every pass, and a search for speed has -O3's whole pipeline as a phase already.
func (t *target) offersBaselinePhase() bool {
	useless := func(s *source) bool {
		return s.Flags.Baseline == "-O0" || s.Flags.Baseline == "-O3" && s.Flags.Search == "-O3"
	}
	return t.program.Settings.Phases == nil && !slices.ContainsFunc(t.sources, useless)
}

// startsOf returns the base space's, and the baseline's own code.
func (e *evaluator) startsOf(t *target) []phases.Start {
	starts := slices.Clone(e.BaseSpaces[t.program.BaseSpace].Starts)
	if !t.offersBaselinePhase() {
		return starts
	}
	own := phases.Start{Sequence: []string{phases.Baseline.Name}}
	if t.sources[0].Flags.Search != "-Oz" {
		return append(starts, own)
	}
	withOptions := phases.Start{Sequence: own.Sequence, Options: starts[1].Options}
	if slices.ContainsFunc(t.sources, func(s *source) bool { return s.Guards.Settled != "" }) {
		starts = slices.Insert(starts, 1, e.startsAfterBaseline(t, withOptions.Options)...)
	}
	switch {
	case slices.ContainsFunc(t.sources, func(s *source) bool { return s.Costly != nil }):
		return []phases.Start{own, withOptions}
	case t.program.Image != nil, slices.ContainsFunc(t.sources, func(s *source) bool { return s.Lines > largeSource }):
		// The first start lists all of clang's passes, which here is too slow to be worth a trial.
		return append([]phases.Start{own, withOptions}, starts[1:]...)
	}
	return append(starts, withOptions, own)
}

// startsAfterBaseline returns those for a target whose search begins after the baseline's passes.
func (e *evaluator) startsAfterBaseline(t *target, options map[string]string) (starts []phases.Start) {
	offered := e.BaseSpaces[t.program.BaseSpace].Phases
	for _, tail := range phases.TailsAfterBaseline(t.sources[0].Machine) {
		if slices.ContainsFunc(offered, func(p *phases.Phase) bool { return p.Name == tail[0] }) {
			starts = append(starts, phases.Start{Sequence: append([]string{phases.InlineAsBaselineName}, tail...), Options: options})
		}
	}
	return starts
}

// unsetOptions returns the point that leaves every option to LLVM.
func (e *evaluator) unsetOptions(t *target) core.Point {
	p := core.Point{Params: map[string]core.Value{}}
	for _, option := range e.BaseSpaces[t.program.BaseSpace].Options {
		p.Params[option.Flag] = recipe.Unset
	}
	return p
}

func (e *evaluator) space(t *target) core.SpaceDef {
	space := core.SpaceDef{MaxLength: t.program.Settings.MaxLength, HasParts: e.hasParts(t)}
	for _, phase := range e.phasesOf(t) {
		described := core.Phase{Name: phase.Name, WholeOnly: phase.WholeOnly}
		if phase.Decision != nil {
			described.Part = phase.Decision.Part()
		}
		space.Phases = append(space.Phases, described)
	}
	for _, alternative := range t.alternatives() {
		space.Decisions = append(space.Decisions, core.Decision{Phase: alternative.Phase().Name, Parts: alternative.Affects})
	}
	starts := e.startsOf(t)
	for _, start := range starts {
		sequence := start.Sequence[:min(len(start.Sequence), space.MaxLength)]
		space.Starts = append(space.Starts, core.Point{Sequence: sequence, Params: map[string]core.Value{}})
	}
	for _, option := range e.BaseSpaces[t.program.BaseSpace].Options {
		param := core.Param{Name: option.Flag, Level: "flags", Values: []core.Value{recipe.Unset}}
		for _, value := range option.Values {
			param.Values = append(param.Values, core.Value{Name: value})
		}
		for i, start := range starts {
			// An option that the start leaves out has the index -1, and so is unset.
			index := slices.Index(option.Values, start.Options[option.Flag])
			space.Starts[i].Params[option.Flag] = param.Values[1+index]
		}
		space.Params = append(space.Params, param)
	}
	return space
}

// hasParts reports whether functions get sequences of their own. A program's cycles on the simulator
// can be divided among them, but its seconds cannot.
func (e *evaluator) hasParts(t *target) bool {
	return (!e.dynamic || t.program.simulated()) && !slices.ContainsFunc(t.sources, func(s *source) bool { return !s.Parts })
}

// object returns the way to build one source of a target by a point, or as its baseline.
func (e *evaluator) object(t *target, s *source, p *core.Point) (o recipe.Object, err error) {
	if t.phases == nil {
		t.phases = map[string]*phases.Phase{}
		for _, phase := range e.phasesOf(t) {
			t.phases[phase.Name] = phase
		}
	}
	o = s.untuned()
	if p != nil {
		err = o.Tune(*p, func(name string) (*phases.Phase, error) {
			if t.phases[name] == nil {
				return nil, fmt.Errorf("the problem has no phase %q", name)
			}
			return t.phases[name], nil
		})
	}
	return o, err
}
