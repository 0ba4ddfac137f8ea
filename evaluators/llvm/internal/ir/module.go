// Package ir reads the text of LLVM's IR, from version 16 on, into the form that package equiv executes.
// The C API cannot give that: before version 18 it hides the flags of instructions.
//
// It takes what LLVM prints, without debug information. A function's body is read only when it is asked for.
package ir

import (
	"fmt"
	"slices"
	"strings"
)

// A Module is the IR of one file.
type Module struct {
	Layout Layout
	// Globals holds the variables, aliases and functions, in order.
	Globals []*Global

	byName map[string]*Global
	// typeTexts, groups and nodes hold the texts of named types, attribute groups and metadata.
	typeTexts, groups, nodes map[string]string
	types                    map[typeKey]*Type
	groupAttributes          map[string]Attributes
	tags                     tagTable
	constants                int
}

// A Global is a variable, an alias or a function.
type Global struct {
	// Name has no sigil, but is quoted where the IR quotes it.
	Name string
	// Linkage is "" for an ordinary external symbol.
	Linkage string
	// Function is nil unless it is one.
	Function *Function
	// Type is that of a variable's content.
	Type *Type
	// Value is the initial content of a variable that the module defines, or what an alias stands for.
	Value               *Constant
	IsAlias, IsConstant bool
	// IsMergeable says that its address means nothing.
	IsMergeable bool
}

// IsLocal reports whether other objects cannot name it.
func (g *Global) IsLocal() bool { return g.Linkage == "internal" || g.Linkage == "private" }

// IsDiscardable reports whether passes may drop it once the module has no use for it.
func (g *Global) IsDiscardable() bool {
	return g.IsLocal() || g.Linkage == "available_externally" || strings.HasPrefix(g.Linkage, "linkonce")
}

// Lookup returns the global of a name, or nil.
func (m *Module) Lookup(name string) *Global { return m.byName[name] }

// Definition returns the function that has a symbol's name, or nil unless the module defines that.
func (m *Module) Definition(symbol string) *Function {
	g := m.byName[symbol]
	if g == nil {
		g = m.byName[`"`+symbol+`"`]
	}
	if g == nil || g.Function == nil || !g.Function.IsDefined() {
		return nil
	}
	return g.Function
}

// Functions returns those that the module defines.
func (m *Module) Functions() (functions []*Function) {
	for _, g := range m.Globals {
		if g.Function != nil && g.Function.IsDefined() {
			functions = append(functions, g.Function)
		}
	}
	return functions
}

// Parse reads a module.
func Parse(text string) (_ *Module, err error) {
	defer catch(&err)
	m := &Module{
		Layout: parseLayout(""), byName: map[string]*Global{}, types: map[typeKey]*Type{},
		typeTexts: map[string]string{}, groups: map[string]string{}, nodes: map[string]string{},
		groupAttributes: map[string]Attributes{},
	}
	// A global may name any other, and the types and attributes that follow it.
	var items []string
	for text != "" {
		var item string
		if strings.HasPrefix(text, "define ") {
			item, text, _ = strings.Cut(text, "\n}\n")
		} else {
			item, text, _ = strings.Cut(text, "\n")
		}
		if g := m.declare(item); g != nil {
			m.byName[g.Name] = g
			m.Globals = append(m.Globals, g)
			items = append(items, item)
		}
	}
	for i, g := range m.Globals {
		if g.Function != nil {
			g.Function.readHeader(items[i])
		} else {
			m.newParser(items[i]).variable(g)
		}
	}
	return m, nil
}

// declare notes a top-level item. It returns a global that is still to be read, if the item is one.
func (m *Module) declare(item string) *Global {
	line, _, _ := strings.Cut(item, "\n")
	name, value, _ := strings.Cut(line, " = ")
	switch {
	case line == "":
	case name == "target datalayout":
		m.Layout = parseLayout(strings.Trim(value, `"`))
	case line[0] == '%':
		name, value, _ = strings.Cut(line, " = type ")
		m.typeTexts[name] = value
	case line[0] == '!':
		m.nodes[name] = value
	case strings.HasPrefix(line, "attributes "):
		m.groups[strings.TrimPrefix(name, "attributes ")] = value
	case line[0] == '@':
		return &Global{Name: line[1:endOfToken(line, 0)]}
	case strings.HasPrefix(line, "define "), strings.HasPrefix(line, "declare "):
		tokens := split(line)
		i := slices.IndexFunc(tokens, func(token string) bool { return token[0] == '@' })
		if i < 0 {
			fail("a function has no name: %.60s", line)
		}
		g := &Global{Name: tokens[i][1:]}
		g.Function = &Function{Global: g, module: m}
		return g
	}
	return nil
}

var linkages = []string{
	"private", "internal", "available_externally", "linkonce", "linkonce_odr", "weak", "weak_odr", "common",
	"appending", "extern_weak",
}

// variable reads the line of one, or of an alias.
func (p *parser) variable(g *Global) {
	isDeclaration := false
	word := ""
	for !slices.Contains([]string{"global", "constant", "alias", "ifunc"}, word) {
		word = p.next()
		if slices.Contains(linkages, word) {
			g.Linkage = word
		}
		isDeclaration = isDeclaration || word == "external" || word == "extern_weak"
		g.IsMergeable = g.IsMergeable || word == "unnamed_addr" || word == "local_unnamed_addr"
	}
	g.IsConstant = word == "constant"
	g.IsAlias = word == "alias"
	g.Type = p.typ()
	switch {
	case g.IsAlias:
		p.skipParentheses() // They hold the parameters, if it is for a function.
		p.expect(",")
		if isType(p.peek()) {
			p.typ()
		}
		g.Value = p.constant(p.module.Pointer())
	case word != "ifunc" && !isDeclaration:
		g.Value = p.constant(g.Type)
	}
}

// A syntaxError is what the parser panics with.
type syntaxError string

func (e syntaxError) Error() string { return string(e) }

func fail(format string, args ...any) { panic(syntaxError(fmt.Sprintf(format, args...))) }

func catch(err *error) {
	switch cause := recover().(type) {
	case nil:
	case syntaxError:
		*err = cause
	default:
		panic(cause)
	}
}
