package verify

import (
	"maps"
	"slices"

	"github.com/attune/attune/evaluators/internal/cproject/cflags"
	"github.com/attune/attune/evaluators/llvm/internal/equiv"
	"github.com/attune/attune/evaluators/llvm/internal/phases"
	"github.com/attune/attune/evaluators/llvm/internal/recipe"
)

var prologue = &phases.Phase{Name: phases.Prologue, Runs: []phases.Run{{Pipeline: phases.Prologue}}, WholeOnly: true}

// checkEarlyPasses is for a sequence in which passes on single functions come before one on the whole module. Runs from
// the entry points reach only a part of their work. So it takes the first IR through those phases again, and
// compares each function before and after each stretch of such passes.
func (c *Checker) checkEarlyPasses(text string, o recipe.Object) (_ []Difference, err error) {
	whole, _ := o.Steps().Split()
	isEarly := func(phase *phases.Phase) bool { return !phase.WholeOnly }
	flags := cflags.OfLLVM(o.Flags.Own)
	for left := append([]*phases.Phase{prologue}, whole...); slices.ContainsFunc(left, isEarly); {
		length := 1
		for length < len(left) && left[length].WholeOnly == left[0].WholeOnly {
			length++
		}
		before := text
		text, err = c.apply(before, flags, left[:length]...)
		if err != nil {
			return nil, err
		}
		if isEarly(left[0]) {
			if found, err := compareFunctions(before, text); found != nil || err != nil {
				return found, err
			}
		}
		left = left[length:]
	}
	return nil, nil
}

// compareFunctions returns the first difference in a function whose code is another.
func compareFunctions(beforeText, afterText string) ([]Difference, error) {
	before, err := newStage(beforeText)
	if err != nil {
		return nil, err
	}
	after, err := newStage(afterText)
	if err != nil || before.module == nil || after.module == nil {
		return nil, err
	}
	check := equiv.Functions(before.module, after.module)
	check.IsBrief = true
	for _, name := range slices.Sorted(maps.Keys(after.stamps.Functions)) {
		if before.function(name) == nil || after.function(name) == nil || before.stamps.Functions[name] == after.stamps.Functions[name] {
			continue
		}
		if d := check.Function(name).Difference; d != nil {
			return []Difference{{*d, true}}, nil
		}
	}
	return nil, nil
}
