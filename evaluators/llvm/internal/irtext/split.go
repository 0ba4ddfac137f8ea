package irtext

import (
	"slices"
	"strings"
)

// A Function is one that a module defines.
type Function struct {
	Name string
	// Borrowed marks a body that is only there to be inlined: the function's
	// code is to come from another object.
	Borrowed bool
	// Frozen marks a function that the source forbids to optimise.
	Frozen bool
	// Inlinable marks a function that keeps its meaning in any caller, and whose
	// source does not ask for or against inlining.
	Inlinable bool
}

// Functions lists the functions that m defines, in order.
func (m *Module) Functions() (functions []Function) {
	called, features := map[string]bool{}, map[string]bool{}
	for _, e := range m.globals {
		if e.kind != kindFunction {
			continue
		}
		_, after, _ := strings.Cut(m.attributes(e), `"target-features"="`)
		list, _, _ := strings.Cut(after, `"`)
		features[list] = true
		for _, s := range e.refs {
			if name := e.at(s); name != e.name && strings.HasPrefix(e.text[s.end:], "(") {
				called[name] = true
			}
		}
	}
	for _, e := range m.globals {
		if e.kind != kindFunction {
			continue
		}
		linkage, rest := e.linkage()
		attributes := strings.Fields(m.attributes(e))
		decided := slices.ContainsFunc(attributes, func(word string) bool {
			return word == "noinline" || word == "alwaysinline" || word == "naked" || word == "strictfp" || word == "null_pointer_is_valid"
		})
		final := e.isLocal() || linkage == "" && strings.HasPrefix(rest, "dso_local ")
		functions = append(functions, Function{
			Name:      plain(e.name),
			Borrowed:  linkage == "available_externally",
			Frozen:    slices.Contains(attributes, "optnone"),
			Inlinable: called[e.name] && final && !decided && len(features) == 1,
		})
	}
	return functions
}

func (m *Module) attributes(function *entity) string {
	if _, number, ok := strings.Cut(function.qualifiers(), "#"); ok && m.byName["#"+number] != nil {
		return m.byName["#"+number].text
	}
	return ""
}

// Split returns a piece for each of [Module.Functions], and the rest of the
// module. A piece is a module that defines one function, and imports all that
// the function can see. Equal functions in equal surroundings give equal pieces,
// whatever else their modules hold.
func (m *Module) Split() (pieces []string, rest *Rest, err error) {
	imports := map[*entity]*entity{}
	importOf := func(e *entity) *entity {
		if imports[e] == nil {
			imports[e] = e.asImport()
		}
		return imports[e]
	}
	rest = &Rest{Functions: m.Functions(), symbols: map[string]symbol{}, labelOwners: map[string]string{}}
	owned := map[string][]*entity{}
	for _, e := range m.globals {
		if owner := e.labelOwner(); owner != "" {
			owned[owner] = append(owned[owner], e)
			rest.labelOwners[e.name] = owner
		}
	}
	w := newWriter()
	for _, e := range m.globals {
		rest.note(e)
		if e.kind == kindFunction {
			pieces = append(pieces, m.piece(append([]*entity{e}, owned[e.name]...), importOf))
			// The linkage is in the piece, which takes this line's place in a join.
			e = newEntity("declare void " + e.name + "()" + addressSpace.FindString(e.qualifiers()) + "\n")
		} else if rest.labelOwners[e.name] != "" {
			e = e.stub()
		}
		w.add(m, e)
	}
	rest.Text = w.finish(m, true)
	rest.module, err = Parse(rest.Text)
	return pieces, rest, err
}

func (m *Module) piece(own []*entity, importOf func(*entity) *entity) string {
	w, seen := newWriter(), map[string]bool{}
	w.global = func(_ *Module, name string) string {
		if !seen[name] {
			seen[name] = true
			w.need(m, importOf(m.byName[name]))
		}
		return name
	}
	for _, e := range own {
		seen[e.name] = true
		w.need(m, e)
	}
	w.keep(usedList, "appending", own)
	// Inline assembly may use what the module's own defines.
	return w.finish(m, strings.Contains(own[0].text, " asm "))
}

// usedList keeps a piece's function alive even if it is static.
const usedList = "@llvm.compiler.used"

// Definition returns the text of the one function that a piece defines.
func (m *Module) Definition() string { return m.ownFunction().text }

func (m *Module) ownFunction() *entity {
	return m.globals[slices.IndexFunc(m.globals, func(e *entity) bool { return e.kind == kindFunction })]
}
