package recipe

import (
	"maps"
	"slices"
	"strings"
	"unicode"

	"github.com/attune/attune/evaluators/llvm/internal/phases"
)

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
		names = slices.DeleteFunc(names, func(name string) bool { return len(left[name]) == 0 })
		if len(names) == 0 {
			return steps
		}
		next := &phases.Phase{}
		votes := map[string]int{}
		for _, name := range names {
			sequence := left[name]
			votes[sequence[0].Name] += len(sequence)
			if votes[sequence[0].Name] > votes[next.Name] {
				next = sequence[0]
			}
		}
		step := PartStep{Phase: next}
		for _, name := range names {
			if sequence := left[name]; sequence[0].Name == next.Name {
				step.Functions = append(step.Functions, name)
				left[name] = sequence[1:]
			}
		}
		steps = append(steps, step)
	}
}

// Nameable reports whether a function's name needs no quoting in opt's flags,
// which is what lets a Makefile single it out.
func Nameable(name string) bool {
	isOther := func(c rune) bool {
		return c > unicode.MaxASCII || !unicode.IsLetter(c) && !unicode.IsDigit(c) && c != '_' && c != '.'
	}
	return name != "" && !strings.ContainsAny(name[:1], ".0123456789") && !strings.ContainsFunc(name, isOther)
}
