package survey

import (
	"slices"

	"github.com/attune/attune/evaluators/internal/cproject/symtab"
	"github.com/attune/attune/evaluators/llvm/internal/phases"
	"github.com/attune/attune/evaluators/llvm/internal/recipe"
)

// maxInlinedSize is the most bytes of a function that a baseline is taken to inline while it keeps a copy.
// If it has lost the call of a larger one, that was dead code.
const maxInlinedSize = 256

// Inlined works out what the baseline inlines, from its calls before and after the passes.
func (s *Survey) Inlined() phases.Inlined {
	if s.Guards.Settled != "" {
		return phases.Inlined{} // The search starts after all of that.
	}
	before := callsByName(s.Symbols)
	after := callsByName(s.Baseline.Symbols)
	sizes := s.Baseline.FunctionSizes()
	inlined := phases.Inlined{Calls: map[string][]string{}}
	isSmall, isFinal := map[string]bool{}, map[string]bool{}
	for _, f := range s.Definitions {
		if _, remains := after[f.Name]; remains {
			isFinal[f.Name] = f.Inlinable
			isSmall[f.Name] = f.Copyable && sizes[f.Name] <= maxInlinedSize
			continue
		}
		if !f.Decided && recipe.Nameable(f.Name) {
			inlined.Functions = append(inlined.Functions, f.Name)
		}
	}
	for caller, kept := range after {
		seen := map[string]bool{caller: true}
		for queue := slices.Clone(before[caller]); len(queue) > 0; queue = queue[1:] {
			callee := queue[0].Callee
			_, remains := after[callee]
			isInlinedHere := isSmall[callee] && isInlined(callee, isFinal[callee], before[caller], kept)
			if seen[callee] || remains && !isInlinedHere {
				continue
			}
			seen[callee] = true
			queue = append(queue, before[callee]...)
			if isInlinedHere && recipe.Nameable(caller) && recipe.Nameable(callee) {
				inlined.Calls[caller] = append(inlined.Calls[caller], callee)
			}
		}
	}
	return inlined
}

// isInlined takes the calls of a function before and after the baseline's passes. It reports whether those
// of a callee are gone, or some are and only jumps are left, which no call must be added to. The baseline may
// only have merged those, so that is not enough for a callee that a dynamic linker could replace.
func isInlined(callee string, isFinal bool, before, after []symtab.Call) bool {
	isOther := func(call symtab.Call) bool { return call.Callee != callee }
	was := slices.DeleteFunc(slices.Clone(before), isOther)
	left := slices.DeleteFunc(slices.Clone(after), isOther)
	return len(left) == 0 || isFinal && len(left) < len(was) && !slices.Contains(left, symtab.Call{Callee: callee})
}

// callsByName has an entry for each function that a module defines or declares.
func callsByName(symbols []symtab.Symbol) map[string][]symtab.Call {
	calls := map[string][]symtab.Call{}
	for _, symbol := range symbols {
		if symbol.IsFunction {
			calls[symbol.Name] = symbol.Calls
		}
	}
	return calls
}
