package ir

import (
	"math"
	"slices"
	"strings"
)

// metadata reads what follows an instruction's operands, and keeps what bears on its meaning.
func (p *parser) metadata(in *Instruction) {
	for p.peek() != "" {
		switch p.next() {
		case "align":
			in.Align = p.number()
		case "!tbaa":
			in.Tag = p.module.tagOf(p.next())
		case "!noundef":
			in.Promises.Flags |= NoUndef
		case "!nonnull":
			in.Promises.Flags |= NonNull
		case "!align":
			in.Promises.Align = p.module.node(p.next(), 1)[0].number
		case "!range":
			fields := p.module.node(p.next(), 2)
			for i := 0; i+1 < len(fields) && in.Type.Scalar().Bits <= 64; i += 2 {
				in.Promises.Ranges = append(in.Promises.Ranges, Range{fields[i].number, fields[i+1].number})
			}
		case "!noalias", "!alias.scope", "!invariant.load":
			p.body.AssumesNoAliasing = true
		}
	}
}

// A field of metadata is a number, or else a string or the name of a node.
type field struct {
	text   string
	number uint64
}

// node returns the fields of one that has at least so many.
func (m *Module) node(name string, least int) (fields []field) {
	p := m.newParser(m.nodes[name])
	p.accept("distinct")
	p.expect("!")
	p.expect("{")
	p.list("}", func() {
		if strings.HasPrefix(p.peek(), "!") {
			fields = append(fields, field{text: p.next()})
			return
		}
		t := p.typ()
		fields = append(fields, field{number: wordsOf(p.next(), t)[0]})
	})
	if len(fields) < least {
		fail("the metadata %s is too short", name)
	}
	return fields
}

// A Tag says which type a load or a store accesses, by the rules of C. It is 0 if that may be any.
type Tag uint16

// An accessPath lists the types that hold an access, from the outermost struct down to a scalar, and then on to char.
type accessPath []place

// A place is an offset in a type.
type place struct {
	typ    string
	offset uint64
}

type tagTable struct {
	byName map[string]Tag
	// paths has that of the tag n at n-1.
	paths []accessPath
}

func (m *Module) tagOf(name string) Tag {
	if tag, known := m.tags.byName[name]; known {
		return tag
	}
	if m.tags.byName == nil {
		m.tags.byName = map[string]Tag{}
	}
	if len(m.tags.paths) == math.MaxUint16 {
		fail("the module has too many types")
	}
	fields := m.node(name, 3)
	path := m.pathFrom(place{fields[0].text, fields[2].number})
	tag := Tag(0)
	// The last two types are char and the root of all.
	if len(path) > 2 {
		m.tags.paths = append(m.tags.paths, path)
		tag = Tag(len(m.tags.paths))
	}
	m.tags.byName[name] = tag
	return tag
}

func (m *Module) pathFrom(at place) (path accessPath) {
	for len(path) < maxDepth {
		path = append(path, at)
		// A type has a name, and then a type and an offset for each member. A scalar has its parent as its one member.
		fields := m.node(at.typ, 1)
		if len(fields) < 3 {
			break
		}
		member := 1
		for member+3 < len(fields) && fields[member+3].number <= at.offset {
			member += 2
		}
		at = place{fields[member].text, at.offset - fields[member+1].number}
	}
	return path
}

// MayAlias reports whether LLVM allows for two accesses being of the same bytes.
func (m *Module) MayAlias(a, b Tag) bool {
	if a == 0 || b == 0 || a == b {
		return true
	}
	first, second := m.tags.paths[a-1], m.tags.paths[b-1]
	return slices.Contains(first, second[0]) || slices.Contains(second, first[0])
}

// Narrower returns the one of two tags that may alias which says more.
func (m *Module) Narrower(a, b Tag) Tag {
	if a == 0 || b != 0 && len(m.tags.paths[b-1]) > len(m.tags.paths[a-1]) {
		return b
	}
	return a
}
