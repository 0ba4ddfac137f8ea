// Package guard holds a candidate to what its baseline has beside its results: its checks,
// its use of the stack, and the placement of its functions. A search finds
// whatever its objective forgets, and each of these costs bytes.
//
// The rules read what the compiler made: the calls from the last IR, the frames from the
// code generator, and the references from the object's relocations.
package guard

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/attune/attune/evaluators/internal/cproject/object"
	"github.com/attune/attune/evaluators/internal/cproject/symtab"
)

// A Function is what the rules need to know of one that an object holds.
type Function struct {
	Name string
	// Size is the bytes of its code.
	Size int64
	// Frame is its bytes of stack, as -fstack-usage reports them.
	Frame int64
	// Parameters is as in [symtab.Symbol].
	Parameters int
	// Calls holds those of the IR, then those that the code generator adds, such as to memcpy.
	Calls []symtab.Call
	// Addresses names what it uses without calling it.
	Addresses []string
	// References counts its relocations by symbol.
	References map[string]int
	// Section is the one that the source places it in, or "".
	Section string
	// MayClobberFramePointer is as in [symtab.Symbol].
	MayClobberFramePointer bool `json:",omitempty"`
}

// Functions describes the functions that an object holds, given the symbols of its IR.
func Functions(symbols []symtab.Symbol, file *object.File, frames map[string]int64) ([]*Function, error) {
	references, err := file.References()
	if err != nil {
		return nil, err
	}
	sizes := file.FunctionSizes()
	var functions []*Function
	for _, symbol := range symbols {
		if !symbol.IsFunction || references[symbol.Name] == nil {
			continue
		}
		f := &Function{
			Name:       symbol.Name,
			Size:       sizes[symbol.Name],
			Parameters: symbol.Parameters,
			Frame:      frames[symbol.Name],
			Calls:      slices.Clone(symbol.Calls),
			Addresses:  symbol.Addresses,
			References: references[symbol.Name],
			Section:    symbol.Section,

			MayClobberFramePointer: symbol.MayClobberFramePointer,
		}
		for _, name := range slices.Sorted(maps.Keys(f.References)) {
			if !isLocal(name) && !f.uses(name) {
				f.Calls = append(f.Calls, symtab.Call{Callee: name})
			}
		}
		functions = append(functions, f)
	}
	return functions, nil
}

// OutlinedCalls returns those of [Baseline], given an object and the symbols of its IR.
func OutlinedCalls(file *object.File, symbols []symtab.Symbol) ([]string, error) {
	references, err := file.References()
	called := map[string]bool{}
	for function, names := range references {
		for name := range names {
			if strings.HasPrefix(function, "OUTLINED_FUNCTION_") && !isLocal(name) {
				called[name] = true
			}
		}
	}
	for _, symbol := range symbols {
		for _, call := range symbol.Calls {
			delete(called, call.Callee)
		}
	}
	return slices.Sorted(maps.Keys(called)), err
}

// isLocal reports whether a reference stands for something of the object that it does not name.
func isLocal(reference string) bool {
	return reference == object.ReadOnlyData || strings.HasPrefix(reference, object.LocalCode)
}

func (f *Function) uses(name string) bool {
	return f.callsOf(name) > 0 || slices.Contains(f.Addresses, name)
}

// MustStayApart reports whether inlining the function would break a guard.
func (f *Function) MustStayApart() bool { return f.Section != "" || f.hasCanary() }

// CallsItself reports whether the function does so directly.
func (f *Function) CallsItself() bool { return f.callsOf(f.Name) > 0 }

// callsOf counts the sites that call a function.
func (f *Function) callsOf(callee string) (count int) {
	for _, call := range f.Calls {
		if call.Callee == callee {
			count++
		}
	}
	return count
}

// A Violation is one way in which a candidate breaks a rule.
type Violation struct {
	Message string
	// Functions names those of the candidate that are at fault.
	Functions []string
}

func violation(function, format string, args ...any) Violation {
	return Violation{fmt.Sprintf(format, args...), []string{function}}
}

// Check returns the rules that a candidate breaks, the gravest first.
func (b *Baseline) Check(functions []*Function) []Violation {
	if b.graph == nil {
		b.graph = b.newGraph(b.Functions)
	}
	candidate := b.newGraph(b.place(functions))
	return slices.Concat(
		b.checkHardening(candidate),
		b.checkPlacement(candidate),
		b.checkImports(candidate),
		b.checkFramePointers(candidate),
		b.checkRecursion(candidate),
		b.checkTurns(candidate),
		b.checkDepth(candidate),
	)
}

// checkImports finds uses of what the baseline optimised away. A source may rely on that,
// as with a call under "if (FEATURE)" of a function that does not exist.
func (b *Baseline) checkImports(candidate *graph) (found []Violation) {
	for _, f := range candidate.functions {
		for _, name := range b.Unlinkable {
			if f.References[name] > 0 && candidate.byName[name] == nil {
				found = append(found, violation(f.Name,
					"%s uses %s, which the baseline does not, and might not link", f.Name, name))
			}
		}
	}
	return found
}

// checkFramePointers finds assembly that uses a register which a phase has made the frame pointer.
// LLVM does not always save it then.
func (b *Baseline) checkFramePointers(candidate *graph) (found []Violation) {
	for _, f := range candidate.functions {
		before := b.graph.byName[f.Name]
		if f.MayClobberFramePointer && (before == nil || !before.MayClobberFramePointer) {
			found = append(found, violation(f.Name, "%s gains a frame pointer, whose register its assembly uses", f.Name))
		}
	}
	return found
}

// checkCallsKept finds callers that no longer call a function as often, because it was
// inlined into them. Its code then runs in their frames and their sections.
func (b *Baseline) checkCallsKept(candidate *graph, callee *Function, what string) (found []Violation) {
	if candidate.byName[callee.Name] == nil {
		return []Violation{{Message: fmt.Sprintf("%s, which %s, is no longer a function", callee.Name, what)}}
	}
	for _, caller := range b.Functions {
		before := caller.callsOf(callee.Name)
		after := candidate.byName[caller.Name]
		if before > 0 && (after == nil || after.callsOf(callee.Name) < before) {
			found = append(found, violation(caller.Name, "%s has lost a call of %s, which %s", caller.Name, callee.Name, what))
		}
	}
	return found
}
