package irtext

import (
	"slices"
)

// A Rest is a module without the bodies of its functions.
type Rest struct {
	// Text identifies the rest.
	Text      string
	Functions []Function

	module    *Module
	symbols   map[string]symbol
	roots     []string
	variables []string
	defined   int
	// labelOwners names the function whose piece holds a variable.
	labelOwners map[string]string
}

// A symbol is a global that the module defines.
type symbol struct {
	// function is the index in Functions, or -1.
	function int
	uses     []string
}

// addGlobal takes in the module's globals, in order.
func (r *Rest) addGlobal(e *entity) {
	if e.isImport() {
		return
	}
	name := symbolName(e.name)
	s := symbol{function: -1}
	if e.kind == kindFunction {
		s.function = r.defined
		r.defined++
	} else {
		r.variables = append(r.variables, name)
		for _, ref := range e.refs[1:] {
			if e.text[ref.start] == '@' {
				s.uses = append(s.uses, symbolName(e.at(ref)))
			}
		}
	}
	r.symbols[name] = s
	if !e.isDiscardable() {
		r.roots = append(r.roots, name)
	}
}

// Weight is roughly the bytes that r holds.
func (r *Rest) Weight() int { return r.module.Weight() + 200*len(r.symbols) }

// Live returns the globals that the object must hold, each with the number of
// globals that use it; one that other objects can see counts them as two. It
// calls uses once for each live function, with its index.
func (r *Rest) Live(uses func(function int) ([]string, error)) (map[string]int, error) {
	users := map[string]int{}
	for _, name := range r.roots {
		users[name] = 2
	}
	for queue := slices.Clone(r.roots); len(queue) > 0; queue = queue[1:] {
		s := r.symbols[queue[0]]
		if s.function >= 0 {
			var err error
			s.uses, err = uses(s.function)
			if err != nil {
				return nil, err
			}
		}
		for _, name := range s.uses {
			if _, defined := r.symbols[name]; defined {
				users[name]++
				if users[name] == 1 {
					queue = append(queue, name)
				}
			}
		}
	}
	return users, nil
}

// LiveVariables names those that [Rest.Data] would hold.
func (r *Rest) LiveVariables(live map[string]int) (names []string) {
	for _, name := range r.variables {
		if live[name] > 0 {
			names = append(names, name)
		}
	}
	return names
}

// Data returns a module of the live variables alone.
func (r *Rest) Data(live map[string]int) string {
	m := r.module
	w := newWriter()
	var kept []*entity
	seen := map[string]bool{}
	for _, e := range m.globals {
		if e.kind == kindVariable && !e.isImport() && live[symbolName(e.name)] > 0 {
			kept = append(kept, e)
			seen[e.name] = true
			w.enqueue(m, e)
		}
	}
	w.global = func(_ *Module, name string) string {
		if !seen[name] {
			seen[name] = true
			w.enqueue(m, m.byName[name].stub())
		}
		return name
	}
	// Unlike llvm.compiler.used, a plain list lets equal constants be merged.
	w.keep("@attune.live", "", slices.DeleteFunc(kept, func(e *entity) bool { return !e.isDiscardable() }))
	return w.finish(m, true)
}
