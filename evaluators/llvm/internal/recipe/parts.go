package recipe

import (
	"maps"
	"regexp"
	"slices"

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
