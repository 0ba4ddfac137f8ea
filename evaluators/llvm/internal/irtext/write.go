package irtext

import (
	"strconv"
	"strings"
)

// A writer makes one module from entities of several. It adds the types,
// attributes and metadata that they need, and numbers those in order of first
// use, so that the text does not depend on the module an entity came from.
type writer struct {
	sections [kindNamedNodes + 1]strings.Builder
	// numbered holds the new names of attribute groups and metadata nodes.
	numbered map[*entity]string
	counts   [kindNamedNodes + 1]int
	// named holds the types and comdats that are written or waiting.
	named   map[string]bool
	waiting []source
	// global, if set, is told of each global that a written entity names, and
	// returns the name to write.
	global func(from *Module, name string) string
}

type source struct {
	module *Module
	entity *entity
}

func newWriter() *writer { return &writer{numbered: map[*entity]string{}, named: map[string]bool{}} }

// add writes e, whose names are those of m. Globals keep the order of the calls.
func (w *writer) add(m *Module, e *entity) {
	section := e.kind
	if section == kindDeclaration {
		section = kindFunction
	}
	out := &w.sections[section]
	written := int32(0)
	for _, s := range e.refs {
		name := e.at(s)
		if renamed := w.use(m, name); renamed != name {
			out.WriteString(e.text[written:s.start])
			out.WriteString(renamed)
			written = s.end
		}
	}
	out.WriteString(e.text[written:])
	if strings.Contains(e.text, " comdat") {
		// A bare "comdat" means the one of the entity's own name.
		w.use(m, "$"+e.name[1:])
	}
}

// use notes that a name of m is needed, and returns what to call it.
func (w *writer) use(m *Module, name string) string {
	e := m.byName[name]
	switch {
	case e == nil:
	case e.kind == kindType, e.kind == kindComdat:
		if !w.named[name] {
			w.named[name] = true
			w.waiting = append(w.waiting, source{m, e})
		}
	case e.kind == kindAttributes, e.kind == kindNode:
		if w.numbered[e] == "" {
			w.numbered[e] = name[:1] + strconv.Itoa(w.counts[e.kind])
			w.counts[e.kind]++
			w.waiting = append(w.waiting, source{m, e})
		}
		return w.numbered[e]
	case w.global != nil:
		return w.global(m, name)
	}
	return name
}

// enqueue queues a global to be written.
func (w *writer) enqueue(m *Module, e *entity) { w.waiting = append(w.waiting, source{m, e}) }

// keep writes a variable that holds the addresses of globals, so that passes
// see them as used. Its section is one that is never emitted.
func (w *writer) keep(name, linkage string, globals []*entity) {
	addresses := make([]string, len(globals))
	for i, e := range globals {
		addresses[i] = e.address()
	}
	if len(globals) > 0 {
		w.sections[kindVariable].WriteString(name + " = " + linkage + " global [" + strconv.Itoa(len(globals)) + " x ptr] [" +
			strings.Join(addresses, ", ") + `], section "llvm.metadata"` + "\n")
	}
}

// finish returns the text of a module with the header and named metadata of m.
func (w *writer) finish(m *Module, withAsm bool) string {
	for _, e := range m.namedNodes {
		w.add(m, e)
	}
	for len(w.waiting) > 0 {
		next := w.waiting[0]
		w.waiting = w.waiting[1:]
		w.add(next.module, next.entity)
	}
	texts := []string{m.header}
	if withAsm {
		texts = append(texts, m.asm)
	}
	for i := range w.sections {
		texts = append(texts, w.sections[i].String())
	}
	return strings.Join(texts, "")
}
