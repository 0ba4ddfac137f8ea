// Package recipe writes the Makefile that builds points with stock tools.
package recipe

import (
	"cmp"
	"maps"
	"slices"

	"github.com/attune/attune/evaluators/internal/cproject/cflags"

	"github.com/attune/attune/core"
	"github.com/attune/attune/evaluators/llvm/internal/phases"
	"github.com/attune/attune/evaluators/llvm/internal/toolchain"
)

// A Recipe is all that the Makefile says. It has at least one object.
type Recipe struct {
	Tools   *toolchain.Toolchain
	Objects []Object
}

// An Object is one file to build.
type Object struct {
	// Dir is where clang runs.
	Dir   string
	Flags toolchain.Flags
	// Opt holds the flags of every phase.
	Opt []string
	// Source is relative to Dir, and Stem is the object's path
	// without ".o".
	Source, Stem string
	// Tuned is false for the baseline, which needs no other field.
	Tuned    bool
	Sequence []*phases.Phase
	Parts    map[string][]*phases.Phase
	// Frozen names the functions that the source marks optnone.
	Frozen []string
	// Inlined is for [phases.InlineAsBaseline].
	Inlined phases.Inlined
	// Options are flags for the code generator.
	Options []string
	// AfterBaseline starts from the IR of [phases.Baseline], and not from the front end's.
	AfterBaseline bool
	// Includes are the files that its inline assembly reads.
	Includes []Include
	// Optimised is set if Source is the module of a link with LTO. It is the file of that module
	// after the linker's own passes.
	Optimised string
	// Imports names what the baseline's module of such a link needs others to define.
	Imports []string
	// Inspect keeps the sizes of the frames as Stem.su, and the last IR as Stem.ir. It keeps the first IR as
	// Stem.first, and as Stem.middle that after the last phase on the whole module.
	Inspect bool
}

// IsIR reports whether the source is LLVM's IR.
func (o Object) IsIR() bool { return cflags.IsIR(o.Source) }

// MarksForSize reports whether the IR that phases start from needs [phases.ForSize]. clang
// marks what it compiles at -Oz, but not IR that it is given.
func (o Object) MarksForSize(afterBaseline bool) bool {
	return o.Flags.Search == "-Oz" && (o.IsIR() || afterBaseline && o.Flags.Baseline != "-Oz")
}

// Steps returns the phases of the sequence that have an effect, and whether they start from
// the IR of [phases.Baseline].
func (o Object) Steps() Steps {
	steps := Steps{AfterBaseline: o.AfterBaseline}
	for _, phase := range o.Sequence {
		if phase.Name == phases.Baseline.Name {
			steps = Steps{AfterBaseline: true}
		} else if phase.Runs != nil || phase.Attribute != nil {
			steps.Phases = append(steps.Phases, phase)
		}
	}
	return steps
}

// Steps are the result of [Object.Steps].
type Steps struct {
	AfterBaseline bool
	Phases        []*phases.Phase
}

// Split returns the phases up to the last one that needs the whole module, and those after it.
func (s Steps) Split() (whole, rest []*phases.Phase) {
	end := len(s.Phases)
	for end > 0 && !s.Phases[end-1].WholeOnly {
		end--
	}
	return s.Phases[:end], s.Phases[end:]
}

// Unset is the value of an option that is left to LLVM.
var Unset = core.Value{Name: "default"}

// optionFlags returns the code generator's flags for a point.
func optionFlags(p core.Point) (flags []string) {
	for _, name := range slices.Sorted(maps.Keys(p.Params)) {
		if value := p.Params[name]; value != Unset {
			flags = append(flags, "-"+name+"="+value.String())
		}
	}
	return flags
}

// Tune has the object built by a point, whose phases find looks up.
func (o *Object) Tune(p core.Point, find func(name string) (*phases.Phase, error)) (err error) {
	lookUp := func(names []string) (found []*phases.Phase) {
		for _, name := range names {
			phase, findErr := find(name)
			found = append(found, phase)
			err = cmp.Or(err, findErr)
		}
		return found
	}
	o.Tuned = true
	o.Sequence = lookUp(p.Sequence)
	if err != nil {
		return err
	}
	o.completeInlining()
	o.Parts = map[string][]*phases.Phase{}
	o.Options = optionFlags(p)
	for _, flag := range o.Options {
		err = cmp.Or(err, phases.CheckOption(flag))
	}
	for name, names := range p.Parts {
		if Nameable(name) && !slices.Contains(o.Frozen, name) {
			o.Parts[name] = lookUp(names)
		}
	}
	return err
}

// completeInlining gives each phase inline-as-baseline the baseline's decisions, and those that come before it.
// The ones that come just before it then need not run: a sequence may have hundreds.
func (o *Object) completeInlining() {
	var decisions []phases.Decision
	inlined := o.Inlined
	inlined.IsDone = o.AfterBaseline
	for i, phase := range o.Sequence {
		if phase.Decision != nil {
			decisions = append(decisions, *phase.Decision)
		}
		inlined.IsDone = inlined.IsDone || phase.Name == phases.Baseline.Name
		if phase.Name != phases.InlineAsBaselineName {
			continue
		}
		o.Sequence[i] = phases.InlineAsBaseline(inlined, decisions)
		for j := i - 1; j >= 0 && o.Sequence[j].Decision != nil; j-- {
			o.Sequence[j] = &phases.Phase{Name: o.Sequence[j].Name, WholeOnly: true, Decision: o.Sequence[j].Decision}
		}
	}
}

// OptFlags returns the flags of every phase, and whether opt can then single out
// functions.
func OptFlags(machine toolchain.Machine, registry *phases.Registry) (flags []string, parts bool) {
	flags = append([]string{
		"-preserve-bc-uselistorder=false",
		"-discard-value-names",
		"-relocation-model=" + machine.Relocation,
	}, machine.Flags...)
	// Without this flag, opt checks IR that has debug information even when told
	// not to, and so rejects the way that the Makefile hides functions.
	const trustInput = "disable-auto-upgrade-debug-info"
	parts = !machine.Debug || registry.HasFlag(trustInput)
	if machine.Debug && parts {
		flags = append(flags, "-"+trustInput)
	}
	return flags, parts
}
