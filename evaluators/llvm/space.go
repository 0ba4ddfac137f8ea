package llvm

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/attune/attune/core"
	"github.com/attune/attune/evaluators/llvm/internal/phases"
	"github.com/attune/attune/evaluators/llvm/internal/recipe"
	"github.com/attune/attune/evaluators/llvm/internal/toolchain"
)

// A menu is what the points of a program are made of.
type menu struct {
	Phases  []*phases.Phase
	Options []phases.Option
	Starts  []phases.Start
}

// chooseMenu takes the user's phases, or else the baseline's with the extras and
// options that this LLVM has.
func (e *evaluator) chooseMenu(ctx context.Context, p *program, registry *phases.Registry) error {
	s, names, chosen := p.Sources[0], p.Settings.Phases, p.Settings.Phases != nil
	if p.Menu = fmt.Sprintf("%q %q %s", names, s.Flags.OfCode(), s.Flags.Search); e.Menus[p.Menu] != nil {
		return nil
	}
	baseline, err := registry.Pipeline(ctx, s.Dir, s.Flags.Compiler, s.Flags.OfCode(), s.Flags.Search)
	if err != nil {
		return wrong("cflags", "%v", err)
	}
	m, speed := &menu{Starts: []phases.Start{{Sequence: baseline}}}, s.Flags.Search != "-Oz"
	if offer := registry.Menu(speed, isBareARM(s.Machine.Triple)); !chosen {
		names, m.Options, m.Starts = slices.Concat(baseline, offer.Phases), offer.Options, append(m.Starts, offer.Starts...)
		if speed {
			m.Starts[0], m.Starts[1] = m.Starts[1], m.Starts[0]
		}
	}
	if !s.Machine.IsX86() {
		m.Options = slices.DeleteFunc(m.Options, func(o phases.Option) bool { return strings.HasPrefix(o.Flag, "x86-") })
	}
	known := map[string]bool{}
	for _, name := range names {
		if known[name] {
			continue
		}
		phase, err := registry.Phase(name)
		if err == nil && phase != phases.Baseline {
			err = e.tryOnNothing(ctx, s, phase, chosen)
		}
		if err == nil {
			m.Phases, known[name] = append(m.Phases, phase), true
		} else if chosen {
			return wrong("phases", "%v", err)
		}
	}
	for i, start := range m.Starts {
		m.Starts[i].Sequence = slices.DeleteFunc(slices.Clone(start.Sequence), func(name string) bool { return !known[name] })
	}
	e.Menus[p.Menu] = m
	return nil
}

// tryOnNothing finds parameters and flags that LLVM rejects. A user's phase may
// do anything, so it is left to opt, which only parses it.
func (e *evaluator) tryOnNothing(ctx context.Context, s *source, phase *phases.Phase, usersOwn bool) error {
	if usersOwn {
		_, err := toolchain.Output(ctx, "", slices.Concat([]string{e.Tools.Opt, "-print-pipeline-passes", "-disable-output", "-passes=" + phase.Pipeline}, phase.Flags)...)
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
	return empty.Run(phase.Pipeline, nil)
}

// phasesOf returns the menu's, then those about the target's own functions.
func (e *evaluator) phasesOf(t *target) []*phases.Phase {
	all := slices.Clone(e.Menus[t.program.Menu].Phases)
	if t.offersBaselinePhase() {
		all = append(all, phases.Baseline)
	}
	// In another source, a function of the same name might not bear inlining.
	if len(t.sources) == 1 && t.program.Settings.Phases == nil {
		for _, name := range t.sources[0].Inlinable {
			all = append(all, phases.Inlining(name)...)
		}
	}
	return all
}

// offersBaselinePhase reports whether [phases.Baseline] is among the target's phases. At -O0 its IR
// forbids every pass, and a search for speed has -O3's whole pipeline as a phase already.
func (t *target) offersBaselinePhase() bool {
	useless := func(s *source) bool {
		return s.Flags.Baseline == "-O0" || s.Flags.Baseline == "-O3" && s.Flags.Search == "-O3"
	}
	return t.program.Settings.Phases == nil && !slices.ContainsFunc(t.sources, useless)
}

// startsOf returns the menu's, then the baseline's own code.
func (e *evaluator) startsOf(t *target) []phases.Start {
	starts := slices.Clone(e.Menus[t.program.Menu].Starts)
	if t.offersBaselinePhase() {
		starts = append(starts, phases.Start{Sequence: []string{phases.Baseline.Name}})
	}
	return starts
}

func (e *evaluator) space(t *target) core.SpaceDef {
	m := e.Menus[t.program.Menu]
	space := core.SpaceDef{MaxLength: t.program.Settings.MaxLength, HasParts: e.hasParts(t)}
	for _, phase := range e.phasesOf(t) {
		space.Phases = append(space.Phases, core.Phase{Name: phase.Name, WholeOnly: phase.WholeOnly, Part: phase.Part})
	}
	starts := e.startsOf(t)
	for _, start := range starts {
		space.Starts = append(space.Starts, core.Point{Sequence: start.Sequence[:min(len(start.Sequence), space.MaxLength)], Params: map[string]core.Value{}})
	}
	for _, option := range m.Options {
		param := core.Param{Name: option.Flag, Level: "flags", Values: []core.Value{recipe.Unset}}
		for _, value := range option.Values {
			param.Values = append(param.Values, core.Value{Name: value})
		}
		for i, start := range starts {
			space.Starts[i].Params[option.Flag] = param.Values[1+slices.Index(option.Values, start.Options[option.Flag])]
		}
		space.Params = append(space.Params, param)
	}
	return space
}

// hasParts reports whether functions get sequences of their own. A program's time
// cannot be divided among them.
func (e *evaluator) hasParts(t *target) bool {
	return !e.dynamic && !slices.ContainsFunc(t.sources, func(s *source) bool { return !s.Parts })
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
