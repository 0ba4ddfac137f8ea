package csource

// This file finds what names stand for, and their types.

import (
	"slices"
	"strings"

	"modernc.org/cc/v4"

	"github.com/attune/attune/evaluators/internal/csyntax"
	"github.com/attune/attune/evaluators/loopnest/internal/expr"
)

// A declaration is that of a variable, a function or a type's name.
type declaration struct {
	*cc.Declarator
	specifiers  cc.Node
	initializer *cc.Initializer
	// function is the definition that it is in, or a parameter of.
	function *cc.FunctionDefinition
	// parameter is its number among the function's parameters, from 1, or 0.
	parameter int
}

func (u *unit) findDeclarations() {
	u.declarations = map[*cc.Declarator]*declaration{}
	for list := u.ast.TranslationUnit; list != nil; list = list.TranslationUnit {
		function := list.ExternalDeclaration.FunctionDefinition
		each(list.ExternalDeclaration, func(d *cc.Declaration) {
			for list := d.InitDeclaratorList; list != nil; list = list.InitDeclaratorList {
				one := list.InitDeclarator
				u.declarations[one.Declarator] = &declaration{one.Declarator, d.DeclarationSpecifiers, one.Initializer, function, 0}
			}
		})
		if function == nil {
			continue
		}
		count := 0
		walk(function.Declarator, func(node cc.Node) bool {
			p, isParameter := node.(*cc.ParameterDeclaration)
			if isParameter {
				count++
				u.declarations[p.Declarator] = &declaration{p.Declarator, p.DeclarationSpecifiers, nil, function, count}
			}
			return !isParameter
		})
	}
	delete(u.declarations, nil)
}

// lookUp returns the declarator or the enumerator that a name stands for, or nil.
func lookUp(scope *cc.Scope, name cc.Token) cc.Node {
	for ; scope != nil; scope = scope.Parent {
		for _, node := range slices.Backward(scope.Nodes[name.SrcStr()]) {
			switch n := node.(type) {
			case *cc.Declarator:
				if n.Visible() <= name.Seq() {
					return n
				}
			case *cc.Enumerator:
				return n
			}
		}
	}
	return nil
}

// declarationOf returns nil unless the expression is a declared name.
func (u *unit) declarationOf(node cc.ExpressionNode) *declaration {
	name := identifier(node)
	if name == nil {
		return nil
	}
	declarator, _ := lookUp(name.LexicalScope(), name.Token).(*cc.Declarator)
	return u.declarations[declarator]
}

func hasWord(node cc.Node, words ...string) bool {
	return slices.ContainsFunc(cc.NodeTokens(node), func(t cc.Token) bool { return slices.Contains(words, t.SrcStr()) })
}

// isAutomatic reports whether a variable lasts only as long as a call.
func (d *declaration) isAutomatic() bool {
	return d.function != nil && !hasWord(d.specifiers, "static", "extern")
}

// A shape is a number, or pointers and arrays of numbers.
type shape struct {
	element expr.Type
	// levels has the outermost first.
	levels []level
	// typedef is the name that the element's type was given by, if any.
	typedef string
}

// A level is a pointer, or an array whose size may be nil.
type level struct {
	isPointer bool
	size      cc.ExpressionNode
}

// shapeOf reports false for other types, and for volatile ones.
func (u *unit) shapeOf(d *declaration) (s shape, ok bool) {
	s, ok = u.specified(d.specifiers, d.LexicalScope())
	levels, isVariable := levelsOf(d.Declarator)
	s.levels = append(levels, s.levels...)
	if d.parameter > 0 && len(s.levels) > 0 {
		s.levels[0].isPointer = true
	}
	return s, ok && isVariable
}

func levelsOf(d *cc.Declarator) (levels []level, isVariable bool) {
	direct := d.DirectDeclarator
	for ; direct.DirectDeclarator != nil; direct = direct.DirectDeclarator {
		if direct.Token.SrcStr() != "[" {
			return nil, false
		}
		levels = slices.Insert(levels, 0, level{size: direct.AssignmentExpression})
	}
	isVariable = true
	if direct.Declarator != nil {
		var inner []level
		inner, isVariable = levelsOf(direct.Declarator)
		levels = append(inner, levels...)
	}
	for p := d.Pointer; p != nil; p = p.Pointer {
		levels = append(levels, level{isPointer: true})
	}
	return levels, isVariable
}

// specified reads the words before a declarator.
func (u *unit) specified(specifiers cc.Node, scope *cc.Scope) (s shape, ok bool) {
	var words []string
	var name *cc.Token
	walk(specifiers, func(node cc.Node) bool {
		specifier, isType := node.(*cc.TypeSpecifier)
		if isType {
			words = append(words, csyntax.Source(specifier))
		}
		if isType && specifier.Case == cc.TypeSpecifierTypeName {
			name = &specifier.Token
		}
		return !isType
	})
	if hasWord(specifiers, "volatile", "_Atomic", "_Thread_local", "__thread") {
		return s, false
	}
	if name == nil {
		s.element, ok = typeOfWords(words)
		return s, ok
	}
	declarator, _ := lookUp(scope, *name).(*cc.Declarator)
	typedef := u.declarations[declarator]
	if typedef == nil {
		return s, false
	}
	s, ok = u.shapeOf(typedef)
	s.typedef = name.SrcStr()
	// An attribute can make it a vector, or an integer of another size.
	return s, ok && !strings.Contains(u.lineOf(typedef).text, "__attribute__")
}

func typeOfWords(words []string) (t expr.Type, ok bool) {
	isUnsigned := slices.Contains(words, "unsigned")
	rest := slices.DeleteFunc(slices.Clone(words), func(word string) bool {
		return slices.Contains([]string{"unsigned", "signed", "__signed__", "int"}, word)
	})
	t, ok = map[string]expr.Type{
		"double": expr.Double, "float": expr.Float, "": expr.Int, "long": expr.Long,
		"long long": {Name: "long long", Size: 8}, "short": {Name: "short", Size: 2}, "char": {Name: "char", Size: 1},
	}[strings.Join(rest, " ")]
	switch {
	case isUnsigned:
		t.Name = strings.TrimSuffix("unsigned "+t.Name, " int")
		t.IsUnsigned = true
	case t.Name == "char" && len(words) > 1:
		t.Name = "signed char"
	}
	return t, ok && len(words) > 0
}
