// Package irtext takes a module apart by function, and puts it together again,
// in the text that LLVM prints. The C API could only do that by cloning the
// whole module once for each function.
//
// It reads no more than it must: where each top-level entity begins and ends,
// and which other entities it names.
package irtext

import (
	"fmt"
	"strings"
)

type kind int

const (
	kindType        kind = iota
	kindComdat           // $name
	kindVariable         // with or without contents
	kindAlias            // or ifunc
	kindDeclaration      // of a function
	kindFunction
	kindAttributes // #0
	kindNode       // !0
	kindNamedNodes // !name
)

// An entity is one top-level item.
type entity struct {
	kind kind
	// name is spelt as in the text, with its sigil.
	name string
	text string
	// refs are the places in text that may name an entity, itself included.
	refs []span
}

type span struct{ start, end int32 }

func (e *entity) at(s span) string { return e.text[s.start:s.end] }

// A Module is parsed text.
type Module struct {
	header, asm string
	// globals are the variables, aliases and functions, in order.
	globals    []*entity
	namedNodes []*entity
	byName     map[string]*entity
	size       int
}

// Parse reads what LLVM printed for a module that has no debug information and
// whose globals all have names.
func Parse(text string) (*Module, error) {
	m := &Module{byName: map[string]*entity{}, size: len(text)}
	for text != "" {
		end := "\n"
		if strings.HasPrefix(text, "define ") {
			end = "\n}\n"
		}
		length := strings.Index(text, end)
		if length < 0 {
			return nil, fmt.Errorf("the IR ends within %.60q", text)
		}
		item := text[:length+len(end)]
		text = text[len(item):]
		switch {
		case item == "\n", item[0] == ';':
		case strings.HasPrefix(item, "module asm"):
			m.asm += item
		case strings.HasPrefix(item, "source_filename"), strings.HasPrefix(item, "target "):
			m.header += item
		default:
			e := newEntity(item)
			if e == nil {
				return nil, fmt.Errorf("unknown item in the IR: %.60q", item)
			}
			m.byName[e.name] = e
			if e.name[0] == '@' {
				m.globals = append(m.globals, e)
			} else if e.kind == kindNamedNodes {
				m.namedNodes = append(m.namedNodes, e)
			}
		}
	}
	return m, nil
}

// Weight is roughly the bytes that m holds.
func (m *Module) Weight() int { return 2*m.size + 150*len(m.byName) }

// newEntity returns nil if text is no entity.
func newEntity(text string) *entity {
	e := &entity{text: text, refs: findRefs(text)}
	sigil := text[0]
	switch {
	case strings.HasPrefix(text, "define "):
		e.kind = kindFunction
		sigil = '@'
	case strings.HasPrefix(text, "declare "):
		e.kind = kindDeclaration
		sigil = '@'
	case strings.HasPrefix(text, "attributes "):
		e.kind = kindAttributes
		sigil = '#'
	case sigil == '%':
		e.kind = kindType
	case sigil == '$':
		e.kind = kindComdat
	case sigil == '@':
		e.kind = kindVariable
	case sigil == '!' && isDigit(text[1]):
		e.kind = kindNode
	case sigil == '!':
		e.kind = kindNamedNodes
		e.name, _, _ = strings.Cut(text, " ")
		return e
	default:
		return nil
	}
	for _, s := range e.refs {
		if text[s.start] == sigil {
			e.name = e.at(s)
			if e.kind == kindVariable && aliasWord.MatchString(e.qualifiers()) {
				e.kind = kindAlias
			}
			return e
		}
	}
	return nil
}
