// Package recipe writes the Makefile that builds points with stock tools.
package recipe

import (
	"bytes"
	"cmp"
	"context"
	_ "embed"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"
	"text/template"

	"github.com/attune/attune/core"
	"github.com/attune/attune/evaluators/internal/cproject"
	"github.com/attune/attune/evaluators/llvm/internal/phases"
	"github.com/attune/attune/evaluators/llvm/internal/toolchain"
	"github.com/attune/attune/internal/makefile"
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
	// Options are flags for the code generator.
	Options []string
	// AfterBaseline starts from the IR of [phases.Baseline], and not from the front end's.
	AfterBaseline bool
	// Includes are the files that its inline assembly reads.
	Includes []Include
	// Inspect keeps the last IR as Stem.ir, and the sizes of the frames as Stem.su.
	Inspect bool
}

// MarksForSize reports whether the IR of [phases.Baseline] needs [phases.ForSize].
func (o Object) MarksForSize() bool { return o.Flags.Search == "-Oz" && o.Flags.Baseline != "-Oz" }

// Steps returns the phases of the sequence that have an effect, and whether they start from
// the IR of [phases.Baseline].
func (o Object) Steps() Steps {
	for i, phase := range slices.Backward(o.Sequence) {
		if phase.Name == phases.Baseline.Name {
			return Steps{true, o.Sequence[i+1:]}
		}
	}
	return Steps{o.AfterBaseline, o.Sequence}
}

// Steps are the result of [Object.Steps].
type Steps struct {
	AfterBaseline bool
	Phases        []*phases.Phase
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
			phase, missing := find(name)
			found = append(found, phase)
			err = cmp.Or(err, missing)
		}
		return found
	}
	o.Tuned = true
	o.Sequence = lookUp(p.Sequence)
	o.Parts = map[string][]*phases.Phase{}
	o.Options = optionFlags(p)
	for name, names := range p.Parts {
		if Nameable(name) && !slices.Contains(o.Frozen, name) {
			o.Parts[name] = lookUp(names)
		}
	}
	return err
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

// A Variable is a line of the Makefile that objects may differ in.
type Variable struct {
	Name  string
	Words []string
}

// Variables returns the object's own, leaving out those that are as in others.
func (o Object) Variables(others ...Variable) []Variable {
	all := []Variable{
		{"CLANG", o.Flags.Compiler},
		{"SOURCES", []string{o.Dir}},
		{"BASELINE", o.Flags.ForBaseline()},
		{"FRONT", o.Flags.ForFrontEnd()},
		{"BASE_IR", o.Flags.ForBaselineIR()},
		{"BACK", o.Flags.ForBackEnd()},
		{"OPTFLAGS", o.Opt},
	}
	return slices.DeleteFunc(all, func(v Variable) bool {
		return slices.ContainsFunc(others, func(other Variable) bool {
			return other.Name == v.Name && slices.Equal(other.Words, v.Words)
		})
	})
}

// Own returns the variables in which an object differs from the first.
func (r Recipe) Own(o Object) []Variable { return o.Variables(r.Objects[0].Variables()...) }

// A PartStep is a phase and the functions to run it on.
type PartStep struct {
	*phases.Phase
	Functions []string
}

// PartSteps interleaves the parts' sequences, so that one run of opt serves many
// functions: each step is the phase that most of them need next, with those
// that have far to go counting for more.
func (o Object) PartSteps() (steps []PartStep) {
	left := maps.Clone(o.Parts)
	names := slices.Sorted(maps.Keys(o.Parts))
	for {
		next := &phases.Phase{}
		votes := map[string]int{}
		for _, name := range names {
			if sequence := left[name]; len(sequence) > 0 {
				votes[sequence[0].Name] += len(sequence)
				if votes[sequence[0].Name] > votes[next.Name] {
					next = sequence[0]
				}
			}
		}
		if len(votes) == 0 {
			return steps
		}
		step := PartStep{Phase: next}
		for _, name := range names {
			if sequence := left[name]; len(sequence) > 0 && sequence[0].Name == next.Name {
				step.Functions = append(step.Functions, name)
				left[name] = sequence[1:]
			}
		}
		steps = append(steps, step)
	}
}

// Nameable reports whether a function's name needs no quoting in opt's flags,
// which is what lets a Makefile single it out.
var Nameable = regexp.MustCompile(`^[A-Za-z_][\w.]*$`).MatchString

var plainPath = regexp.MustCompile(`^\w[\w./+-]*$`)

//go:embed Makefile.tmpl
var text string

var makefileTemplate = template.Must(template.New("Makefile").Funcs(template.FuncMap{
	"word":  func(word string) string { return makefile.Quote(word) },
	"words": func(words []string) string { return makefile.Quote(words...) },
	// Within a variable's value, unlike a command, "#" would begin a comment.
	"value": func(quoted string) string { return strings.ReplaceAll(quoted, "#", "$(HASH)") },
	// On the line of a target, ";" would begin its recipe.
	"own":      func(value string) string { return strings.ReplaceAll(value, ";", "$(SEMI)") },
	"plain":    plainPath.MatchString,
	"folder":   path.Dir,
	"prologue": func() string { return phases.Prologue },
	"epilogue": func() string { return phases.Epilogue },
}).Parse(text))

// Makefile returns the text. No word of the recipe may hold a line break.
func (r Recipe) Makefile() ([]byte, error) {
	var out bytes.Buffer
	err := makefileTemplate.Execute(&out, r)
	return out.Bytes(), err
}

// Make writes the Makefile into a folder, and builds it there with the command that the user gets.
func (r Recipe) Make(ctx context.Context, dir string) error {
	text, err := r.Makefile()
	if err != nil {
		return err
	}
	export := core.Export{Files: map[string][]byte{makefile.Name: text}, Command: []string{"make", "-C"}}
	command, err := export.Write(dir)
	if err != nil {
		return err
	}
	_, err = cproject.Output(ctx, "", command...)
	return err
}
