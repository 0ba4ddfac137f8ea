package irtext

import (
	"slices"
	"strings"
)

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
		rest.addGlobal(e)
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
	w := newWriter()
	seen := map[string]bool{}
	w.global = func(_ *Module, name string) string {
		if !seen[name] {
			seen[name] = true
			w.enqueue(m, importOf(m.byName[name]))
		}
		return name
	}
	for _, e := range own {
		seen[e.name] = true
		w.enqueue(m, e)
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
