// Package strategies lists the built-in strategies. Each is a package below this one, which
// registers a [Definition] when it is imported.
//
// To add one, write a package whose init function calls [Register], and import it in
// internal/builtin/builtin.go. It then appears in the help, in 'attune strategies' and in
// 'attune doctor', and the conformance suite tests it.
package strategies

import (
	"github.com/attune/attune/core"
	"github.com/attune/attune/internal/registry"
)

// A Definition describes a strategy. Name, Doc and New are required.
type Definition struct {
	// Name is what --strategy takes, in lower case.
	Name string
	// Doc is one sentence for 'attune strategies'.
	Doc string
	// New returns the strategy with its default options. If it has any, it is a pointer to a
	// struct, in which each option is a field with a json tag and a doc tag.
	New func() core.Strategy
	// Specialized says that it suits only some problems, so 'attune compare' runs it only
	// if it is named or, with ForFronts, if a problem has several objectives.
	Specialized, ForFronts bool
}

var registered = registry.Registry[Definition]{}

// Register adds a strategy. Call it from an init function. It panics if the name is taken.
func Register(d Definition) { registered.Add(d.Name, d) }

// Lookup returns the strategy of a name, in any letter case.
func Lookup(name string) (Definition, bool) { return registered.Lookup(name) }

// All returns the strategies, sorted by name.
func All() []Definition { return registered.All() }

// Names returns the names of [All].
func Names() []string { return registered.Names() }
