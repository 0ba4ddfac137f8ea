package guard

import (
	"maps"
	"regexp"
	"slices"
	"strings"
)

// isCheck reports whether a symbol is one of the C library's checked variants of a function.
var isCheck = regexp.MustCompile(`^__\w+_chk$|^__open(at)?(64)?_2$|^__chk_fail$`).MatchString

// hasCanary reports whether a stack protector guards the function's frame.
func (f *Function) hasCanary() bool {
	for name := range f.References {
		if strings.HasPrefix(name, "__stack_chk_") {
			return true
		}
	}
	return false
}

// checkHardening wants each function to keep its canary, and as many checked calls. That a
// checked call also keeps its bound is not seen here: a source that asks for the sizes of
// objects is tuned only after the baseline's passes have answered.
func (b *Baseline) checkHardening(candidate *graph) (found []Violation) {
	for _, before := range b.Functions {
		after := candidate.byName[before.Name]
		if before.hasCanary() {
			found = append(found, b.checkCallsKept(candidate, before, "has a stack protector")...)
			if after != nil && !after.hasCanary() {
				found = append(found, violation(before.Name, "%s has lost its stack protector", before.Name))
			}
		}
		for _, name := range before.checks() {
			if after == nil || after.References[name] < before.References[name] {
				found = append(found, violation(before.Name, "%s has lost a call of %s", before.Name, name))
			}
		}
	}
	return found
}

func (f *Function) checks() []string {
	names := slices.Sorted(maps.Keys(f.References))
	return slices.DeleteFunc(names, func(name string) bool { return !strings.HasPrefix(name, "__") || !isCheck(name) })
}
