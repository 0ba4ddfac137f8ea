package llvm

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/attune/attune/core"
	"github.com/attune/attune/evaluators/llvm/internal/phases"
	"github.com/attune/attune/evaluators/llvm/internal/toolchain"
)

// unset is the value of an option that is left to LLVM.
var unset = core.Value{Name: "default"}

// choosePhases takes the user's phases, or else the baseline's with the extras
// and options that this LLVM has.
func (e *evaluator) choosePhases(ctx context.Context, registry *phases.Registry) (err error) {
	if e.Start, err = registry.Baseline(ctx, e.setup.Dir, e.Settings.searchFlags()); err != nil {
		return wrong("cflags", "%v", err)
	}
	names, chosen := e.Settings.Phases, e.Settings.Phases != nil
	if !chosen {
		names, e.Options = slices.Concat(e.Start, phases.Extras()), registry.Options()
	}
	known := map[string]bool{}
	for _, name := range names {
		if known[name] {
			continue
		}
		phase, err := registry.Phase(name)
		if err == nil {
			err = e.tryOnNothing(ctx, phase, chosen)
		}
		if err == nil {
			e.Phases, known[name] = append(e.Phases, phase), true
		} else if chosen {
			return wrong("phases", "%v", err)
		}
	}
	e.Start = slices.DeleteFunc(e.Start, func(name string) bool { return !known[name] })
	e.Start = e.Start[:min(len(e.Start), e.Settings.MaxLength)]
	return nil
}

// tryOnNothing finds parameters and flags that LLVM rejects. A user's phase may
// do anything, so it is left to opt, which only parses it.
func (e *evaluator) tryOnNothing(ctx context.Context, phase *phases.Phase, usersOwn bool) error {
	if usersOwn {
		_, err := toolchain.Output(ctx, "", slices.Concat([]string{e.Tools.Opt, "-print-pipeline-passes", "-disable-output", "-passes=" + phase.Pipeline}, phase.Flags)...)
		return err
	}
	empty, err := e.machine.Parse([]byte("\n"))
	if err != nil {
		return err
	}
	defer empty.Close()
	return empty.Run(phase.Pipeline, nil)
}

func (e *evaluator) space(s *source) core.SpaceDef {
	start := core.Point{Sequence: e.Start, Params: map[string]core.Value{}}
	space := core.SpaceDef{MaxLength: e.Settings.MaxLength, HasParts: e.Parts, Starts: []core.Point{start}}
	for _, phase := range slices.Concat(e.Phases, s.Phases) {
		space.Phases = append(space.Phases, core.Phase{Name: phase.Name, WholeOnly: phase.WholeOnly, Part: phase.Part})
	}
	for _, option := range e.Options {
		param := core.Param{Name: option.Flag, Level: "flags", Values: []core.Value{unset}}
		for _, value := range option.Values {
			param.Values = append(param.Values, core.Value{Name: value})
		}
		space.Params, start.Params[option.Flag] = append(space.Params, param), unset
	}
	return space
}

// optionFlags returns the code generator's flags for a point.
func optionFlags(p core.Point) (flags []string) {
	for _, name := range slices.Sorted(maps.Keys(p.Params)) {
		if value := p.Params[name]; value != unset {
			flags = append(flags, "-"+name+"="+value.String())
		}
	}
	return flags
}

// resolve looks up the phases of a point.
func (e *evaluator) resolve(s *source, p core.Point) (sequence []*phases.Phase, parts map[string][]*phases.Phase, err error) {
	if s.byName == nil {
		s.byName = map[string]*phases.Phase{}
		for _, phase := range slices.Concat(e.Phases, s.Phases) {
			s.byName[phase.Name] = phase
		}
	}
	lookUp := func(names []string) []*phases.Phase {
		found := make([]*phases.Phase, len(names))
		for i, name := range names {
			if found[i] = s.byName[name]; found[i] == nil {
				err = fmt.Errorf("the problem has no phase %q", name)
			}
		}
		return found
	}
	sequence, parts = lookUp(p.Sequence), map[string][]*phases.Phase{}
	for name, names := range p.Parts {
		parts[name] = lookUp(names)
	}
	return sequence, parts, err
}
