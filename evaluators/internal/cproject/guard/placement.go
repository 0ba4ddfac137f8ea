package guard

import (
	"maps"
	"slices"
)

// PlacesCode reports whether any function is in a section of its own.
func (b *Baseline) PlacesCode() bool {
	return slices.ContainsFunc(b.Functions, func(f *Function) bool { return f.Section != "" })
}

// checkPlacement keeps code in its section, and keeps it from reaching out any further than
// it did. Such code may run while the rest is not there, as when it erases the flash.
func (b *Baseline) checkPlacement(candidate *graph) (found []Violation) {
	for _, before := range b.Functions {
		if before.Section != "" {
			found = append(found, b.checkCallsKept(candidate, before, "is in section "+before.Section)...)
		}
	}
	for _, after := range candidate.functions {
		if after.Section == "" {
			continue
		}
		before := b.graph.byName[after.Name]
		if before == nil {
			// The baseline inlined it, so it may use nothing outside.
			before = &Function{}
		}
		for _, name := range after.outsideUses(candidate) {
			if !before.uses(name) {
				found = append(found, violation(after.Name, "%s, in section %s, now uses %s", after.Name, after.Section, name))
			}
		}
		for _, name := range slices.Sorted(maps.Keys(after.References)) {
			if isLocal(name) && after.References[name] > before.References[name] {
				found = append(found, violation(after.Name,
					"%s, in section %s, gains a reference to %s", after.Name, after.Section, name))
			}
		}
	}
	return found
}

// outsideUses names what a function uses that is not in its own section.
func (f *Function) outsideUses(g *graph) []string {
	names := slices.Clone(f.Addresses)
	for _, call := range f.Calls {
		names = append(names, call.Callee)
	}
	return slices.DeleteFunc(names, func(name string) bool {
		return g.byName[name] != nil && g.byName[name].Section == f.Section
	})
}
