package guard

import (
	"regexp"
	"slices"
	"strings"

	"github.com/attune/attune/evaluators/internal/cproject/symtab"
)

// A Baseline is what the candidates of one source are held to.
type Baseline struct {
	Functions []*Function
	// Exported names the functions that other objects can call, and Pointers the symbols
	// whose addresses the object takes.
	Exported, Pointers []string
	// Aliases gives the function that each alias stands for.
	Aliases map[string]string
	// Reentries gives, for a callee outside the object, the object's own functions that it
	// may call in turn.
	Reentries map[string][]string
	// ReturnAddress is the bytes of stack that a call takes beside the frames.
	ReturnAddress int64
	// Unlinkable names what the source mentions and the baseline never uses.
	Unlinkable []string
	// OutlinedCalls names what the code generator calls, such as memcpy, from code that it has outlined.
	// Neither the IR nor the relocations show for which function.
	OutlinedCalls []string `json:",omitempty"`
	// Settled names what the baseline's passes settle, and no rule could see in a candidate.
	// If there is any such thing, candidates must start after those passes.
	Settled string
	// BoundsTurns holds a recursion that is not direct to [Baseline.checkTurns], and not each of its frames.
	BoundsTurns bool `json:",omitempty"`
	// Roots names the functions through which an image uses the object. It is nil if no image is known.
	Roots []string `json:",omitzero"`
	// Entry is the function at which that image starts. No call through a pointer leads there.
	Entry string `json:",omitempty"`
	// Placed gives the section of each function that a linker script sets apart. The name ""
	// stands for every function.
	Placed map[string]string `json:",omitempty"`

	graph *graph
}

// NewBaseline takes the symbols of a source's IR before and after the baseline's passes,
// and the functions of its object.
func NewBaseline(before, after []symtab.Symbol, functions []*Function, returnAddress int64) *Baseline {
	b := &Baseline{Functions: functions, Aliases: map[string]string{}, ReturnAddress: returnAddress}
	for _, symbol := range after {
		if symbol.IsAlias && len(symbol.Addresses) == 1 {
			b.Aliases[symbol.Name] = symbol.Addresses[0]
		} else if symbol.Defined && !strings.HasPrefix(symbol.Name, "llvm.") {
			b.Pointers = append(b.Pointers, symbol.Addresses...)
		}
	}
	for _, symbol := range after {
		switch {
		case symbol.Exported && (symbol.IsFunction || symbol.IsAlias):
			b.Exported = append(b.Exported, b.resolve(symbol.Name))
		case strings.HasPrefix(symbol.Name, "llvm."):
			// These lists hold the constructors, and what the source marks as used.
			b.Exported = append(b.Exported, symbol.Addresses...)
		}
	}
	slices.Sort(b.Pointers)
	b.Pointers = slices.Compact(b.Pointers)
	b.readSource(before)
	Connect([]*Baseline{b})
	return b
}

// isRuntime matches LLVM's intrinsics, and the names of C++'s standard library and run time.
var isRuntime = regexp.MustCompile(`^(llvm\.|_ZN?K?S[tasiod]|_Z[nd][wal]|__cxa_|__gxx_|_Unwind_)`).MatchString

func (b *Baseline) readSource(symbols []symtab.Symbol) {
	used := map[string]bool{}
	for _, f := range b.Functions {
		for name := range f.References {
			used[name] = true
		}
	}
	for _, name := range b.Pointers {
		used[name] = true
	}
	for _, symbol := range symbols {
		if !symbol.Defined && !symbol.IsLibrary && !isRuntime(symbol.Name) && !used[symbol.Name] {
			b.Unlinkable = append(b.Unlinkable, symbol.Name)
		}
		if strings.HasPrefix(symbol.Name, "llvm.objectsize.") {
			b.Settled = "the checks of object sizes"
		}
		if strings.HasPrefix(symbol.Name, "llvm.type.") || symbol.Name == "llvm.public.type.test" {
			b.Settled = "the checks of types"
		}
	}
}

// NoteImports takes all that the baseline's object needs. Some of that may be used only by outlined code.
func (b *Baseline) NoteImports(names []string) {
	b.Unlinkable = slices.DeleteFunc(b.Unlinkable, func(name string) bool { return slices.Contains(names, name) })
}

// NoteLoop takes a function in which the baseline made a loop of a recursive call. Where
// such a function also calls itself, as one that walks a tree does, a count of calls cannot
// show that a candidate has made a loop of the same one.
func (b *Baseline) NoteLoop(function string) {
	for _, f := range b.Functions {
		if f.Name == function && f.CallsItself() {
			b.Settled = "the loop that stands for a recursive call in " + f.Name
		}
	}
}

func (b *Baseline) resolve(name string) string {
	if function, ok := b.Aliases[name]; ok {
		return function
	}
	return name
}
