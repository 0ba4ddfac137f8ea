// Package irtext takes a module apart by function, and puts it together again,
// in the text that LLVM prints. The C API could only do that by cloning the
// whole module once for each function.
//
// It reads no more than it must: where each top-level entity begins and ends,
// and which other entities it names.
package irtext

import (
	"encoding/hex"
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
		e.kind, sigil = kindFunction, '@'
	case strings.HasPrefix(text, "declare "):
		e.kind, sigil = kindDeclaration, '@'
	case strings.HasPrefix(text, "attributes "):
		e.kind, sigil = kindAttributes, '#'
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

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

func isNameByte(c byte) bool {
	return isDigit(c) || 'a' <= c|0x20 && c|0x20 <= 'z' || c == '.' || c == '_' || c == '$' || c == '-'
}

// endOfString returns the index after the string that opens at i. LLVM writes a
// quote within a string as \22, so the next quote ends it.
func endOfString(text string, i int) int {
	if length := strings.IndexByte(text[i+1:], '"'); length >= 0 {
		return i + length + 2
	}
	return len(text)
}

// findRefs skips strings, comments and numbered local values.
func findRefs(text string) (refs []span) {
	for i := 0; i < len(text)-1; {
		start, c := i, text[i]
		i++
		switch c {
		case '"':
			i = endOfString(text, start)
		case ';':
			i += max(0, strings.IndexByte(text[i:], '\n'))
		case '#', '!':
			for i < len(text) && isDigit(text[i]) {
				i++
			}
			if i > start+1 {
				refs = append(refs, span{int32(start), int32(i)})
			}
		case '@', '%', '$':
			if text[i] == '"' {
				i = endOfString(text, i)
			}
			for i < len(text) && isNameByte(text[i]) {
				i++
			}
			if i > start+1 && !isDigit(text[start+1]) {
				refs = append(refs, span{int32(start), int32(i)})
			}
		}
	}
	return refs
}

// plain returns the symbol that a name such as @f or @"a\22b" stands for.
func plain(name string) string {
	rest, quoted := strings.CutPrefix(name[1:], `"`)
	if !quoted {
		return rest
	}
	var symbol []byte
	for rest = strings.TrimSuffix(rest, `"`); rest != ""; rest = rest[1:] {
		c := rest[0]
		if code, err := hex.DecodeString(rest[1:min(3, len(rest))]); c == '\\' && err == nil && len(code) == 1 {
			c, rest = code[0], rest[2:]
		} else if strings.HasPrefix(rest, `\\`) {
			rest = rest[1:]
		}
		symbol = append(symbol, c)
	}
	return string(symbol)
}
