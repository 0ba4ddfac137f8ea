// Package recipe writes the Makefile that builds points with stock tools.
package recipe

import (
	"bytes"
	_ "embed"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"
	"text/template"

	"al.essio.dev/pkg/shellescape"

	"github.com/attune/attune/evaluators/llvm/internal/phases"
	"github.com/attune/attune/evaluators/llvm/internal/toolchain"
)

// A Recipe is all that the Makefile says.
type Recipe struct {
	Tools *toolchain.Toolchain
	// Dir is where clang runs.
	Dir string
	// Baseline holds the flags of an untuned object. FrontEnd and BackEnd hold
	// those before and after the phases, and Opt those of every phase.
	Baseline, FrontEnd, BackEnd, Opt []string
	Objects                          []Object
}

// An Object is one file to build.
type Object struct {
	// Source is relative to the recipe's Dir, and Stem is the object's path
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
}

// A PartStep is a phase and the functions to run it on.
type PartStep struct {
	*phases.Phase
	Functions []string
}

// PartSteps interleaves the parts' sequences, so that one run of opt serves many
// functions: each step is the phase that most of them need next, with those
// that have far to go counting for more.
func (o Object) PartSteps() (steps []PartStep) {
	left, names := maps.Clone(o.Parts), slices.Sorted(maps.Keys(o.Parts))
	for {
		var next *phases.Phase
		votes := map[*phases.Phase]int{}
		for _, name := range names {
			if sequence := left[name]; len(sequence) > 0 {
				if votes[sequence[0]] += len(sequence); votes[sequence[0]] > votes[next] {
					next = sequence[0]
				}
			}
		}
		if next == nil {
			return steps
		}
		step := PartStep{Phase: next}
		for _, name := range names {
			if sequence := left[name]; len(sequence) > 0 && sequence[0] == next {
				step.Functions, left[name] = append(step.Functions, name), sequence[1:]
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

var makefile = template.Must(template.New("Makefile").Funcs(template.FuncMap{
	"word":  func(word string) string { return quote([]string{word}) },
	"words": quote,
	// Within a variable's value, unlike a command, "#" would begin a comment.
	"value":    func(quoted string) string { return strings.ReplaceAll(quoted, "#", "$(HASH)") },
	"plain":    plainPath.MatchString,
	"folder":   path.Dir,
	"prologue": func() string { return phases.Prologue },
	"epilogue": func() string { return phases.Epilogue },
}).Parse(text))

// quote gives words to the shell, through make, as they are.
func quote(words []string) string {
	return strings.ReplaceAll(shellescape.QuoteCommand(words), "$", "$$")
}

// Makefile returns the text. No word of the recipe may hold a line break.
func (r Recipe) Makefile() ([]byte, error) {
	var out bytes.Buffer
	err := makefile.Execute(&out, r)
	return out.Bytes(), err
}
