// Package registry keeps values by name, for the lists of built-in strategies and evaluators.
package registry

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

// A Registry is filled by init functions and only read after them, so it needs no lock.
type Registry[T any] map[string]T

// Add panics if the name is taken, or is one that [Registry.Lookup] could never find.
func (r Registry[T]) Add(name string, value T) {
	if name == "" || name != strings.ToLower(name) || strings.Contains(name, "/") {
		panic(fmt.Sprintf("cannot register %q: a name is in lower case, and has no slash", name))
	}
	if _, taken := r[name]; taken {
		panic(fmt.Sprintf("%q is registered twice", name))
	}
	r[name] = value
}

// Lookup takes a name in any letter case.
func (r Registry[T]) Lookup(name string) (T, bool) {
	value, ok := r[strings.ToLower(name)]
	return value, ok
}

// Names returns the names in order.
func (r Registry[T]) Names() []string { return slices.Sorted(maps.Keys(r)) }

// All returns the values in the order of their names.
func (r Registry[T]) All() []T {
	var all []T
	for _, name := range r.Names() {
		all = append(all, r[name])
	}
	return all
}
