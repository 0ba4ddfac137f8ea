package guard

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/attune/attune/evaluators/internal/cproject/symtab"
)

// UseImage takes the symbols of the source, and says by name whether an image has one. It
// returns the symbols that any candidate could bring into that image.
func (b *Baseline) UseImage(source []symtab.Symbol, inImage func(name string) bool) (used map[string]bool) {
	uses := map[string][]string{}
	b.Roots = []string{}
	for _, symbol := range source {
		uses[symbol.Name] = slices.Clone(symbol.Addresses)
		for _, call := range symbol.Calls {
			uses[symbol.Name] = append(uses[symbol.Name], call.Callee)
		}
		// LLVM's own lists hold the constructors, and what the source marks as used.
		if symbol.Defined && (symbol.Exported && inImage(symbol.Name) || strings.HasPrefix(symbol.Name, "llvm.")) {
			b.Roots = append(b.Roots, symbol.Name)
		}
	}
	used = reachable(b.Roots, func(name string) []string { return uses[name] })
	for _, symbol := range source {
		if used[symbol.Name] {
			b.Roots = append(b.Roots, symbol.Addresses...)
		}
	}
	slices.Sort(b.Roots)
	b.Roots = slices.Compact(b.Roots)
	return used
}

// Kept returns those of an object's functions that the linker would keep.
func (b *Baseline) Kept(functions []*Function) []*Function {
	if b.Roots == nil {
		return functions
	}
	uses := map[string][]string{}
	for _, f := range functions {
		uses[f.Name] = slices.Clone(f.Addresses)
		for _, call := range f.Calls {
			uses[f.Name] = append(uses[f.Name], b.resolve(call.Callee))
		}
	}
	kept := reachable(b.Roots, func(name string) []string { return uses[name] })
	return slices.DeleteFunc(slices.Clone(functions), func(f *Function) bool { return !kept[f.Name] })
}

// PlaceApart takes the sections in which a linker script has set some functions apart. They
// are then guarded as if the source had placed them. If that is all of the object's, so is any new one.
func (b *Baseline) PlaceApart(sections map[string]string) {
	if len(sections) == 0 {
		return
	}
	b.Placed = maps.Clone(sections)
	kept := b.Kept(b.Functions)
	isElsewhere := func(f *Function) bool { return sections[f.Name] != sections[kept[0].Name] }
	if len(kept) > 0 && !slices.ContainsFunc(kept, isElsewhere) {
		b.Placed[""] = sections[kept[0].Name]
	}
	b.Functions = b.place(b.Functions)
	b.graph = nil
}

// place returns the functions with the sections that the linker gives them.
func (b *Baseline) place(functions []*Function) []*Function {
	if b.Placed == nil {
		return functions
	}
	placed := make([]*Function, len(functions))
	for i, f := range functions {
		copied := *f
		copied.Section = cmp.Or(f.Section, b.Placed[f.Name], b.Placed[""])
		placed[i] = &copied
	}
	return placed
}

// Imports names what the function refers to by a symbol of the linker's.
func (f *Function) Imports() []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(f.References)), isLocal)
}

// StackLimit returns the most that a stack may grow to.
func StackLimit(baseline int64) int64 { return baseline + max(slackBytes, baseline*slackPercent/100) }

// An Object is one of an image, with the functions that it holds now.
type Object struct {
	*Baseline
	Tuned []*Function
}

// ImageStack returns the deepest use of the stack by the objects of an image, as they were and as they are now.
func ImageStack(objects []Object) (before, after int64) {
	var baselines []*Baseline
	var own, tuned [][]*Function
	for _, o := range objects {
		baselines = append(baselines, o.Baseline)
		own = append(own, o.Kept(o.Functions))
		tuned = append(tuned, o.Kept(o.Tuned))
	}
	return Stack(baselines, own), Stack(baselines, tuned)
}
