package csource

// This file reads the uses of variables.

import (
	"slices"

	"modernc.org/cc/v4"

	"github.com/attune/attune/evaluators/internal/csyntax"
	"github.com/attune/attune/evaluators/loopnest/internal/expr"
	"github.com/attune/attune/evaluators/loopnest/internal/scop"
)

// A reference is a variable with its first subscripts, and an offset for the next.
// Without a variable, it is only the offset.
type reference struct {
	variable   *scop.Variable
	subscripts []*expr.Expr
	offset     *expr.Expr
}

// load reads a scalar, or an element of an array.
func (t *translator) load(node cc.ExpressionNode) *expr.Expr {
	r := t.reference(node)
	if t.err != nil {
		return expr.Const(0)
	}
	if len(r.subscripts) != len(r.variable.Dims) {
		return t.refuse(node, "is no number: %s takes %d subscripts", r.variable.Name, len(r.variable.Dims))
	}
	load := &expr.Expr{Op: expr.Load, Name: r.variable.Name, Args: slices.Clone(r.subscripts), Type: r.variable.Type}
	// A single subscript may stand for several, which the region tells apart once it has all of them.
	if len(load.Args) > 1 {
		for dim, subscript := range load.Args {
			load.Args[dim] = t.affine(node, subscript)
		}
	}
	return load
}

func (t *translator) reference(node cc.ExpressionNode) reference {
	if d := t.unit.declarationOf(node); d != nil {
		if alias, ok := t.aliases[d]; ok && alias.variable != nil {
			return alias
		}
		return reference{variable: t.variable(d, node), offset: expr.Const(0)}
	}
	if n, ok := csyntax.Unparen(node).(*cc.PostfixExpression); ok && n.Case == cc.PostfixExpressionIndex {
		return t.moved(n.PostfixExpression, "+", n.ExpressionList).element()
	}
	if operator, left, right := csyntax.Binary(node); operator == "+" || operator == "-" {
		return t.moved(left, operator, right)
	}
	switch operator, operand := unary(node); operator {
	case "*":
		return t.reference(operand).element()
	case "&":
		if r := t.reference(operand); len(r.subscripts) > 0 {
			last := len(r.subscripts) - 1
			return reference{r.variable, r.subscripts[:last], r.subscripts[last]}
		}
	}
	const format = "is not a variable or an element of an array; " +
		"a region may compute with those, with numbers, and with the functions of math.h"
	return reference{offset: t.refuse(node, format)}
}

func (t *translator) moved(base cc.ExpressionNode, operator string, distance cc.ExpressionNode) reference {
	r := t.reference(base)
	index, _ := t.polynomial(distance)
	if r.offset.Equal(expr.Const(0)) && operator == "+" {
		r.offset = index
	} else {
		r.offset = expr.New(operator, r.offset, index)
	}
	return r
}

func (r reference) element() reference {
	return reference{r.variable, append(slices.Clip(r.subscripts), r.offset), expr.Const(0)}
}

// variable returns the region's for a declaration. The node is a use of it.
func (t *translator) variable(d *declaration, node cc.Node) *scop.Variable {
	if v := t.variables[d]; v != nil {
		return v
	}
	s, ok := t.unit.shapeOf(d)
	v := &scop.Variable{Name: d.Name(), Type: s.element, IsLocal: t.isLocal(d), IsLive: t.isLive(d)}
	switch {
	case !ok:
		t.refuse(node, "is volatile, or is not made of integers, floats or doubles")
	case t.isCounter(d):
		t.refuse(node, "is the counter of a loop, and is used outside that")
	case len(s.levels) > 0 && slices.ContainsFunc(s.levels[1:], func(l level) bool { return l.isPointer || l.size == nil }):
		t.refuse(node, "holds pointers to rows, which may lie anywhere; use one array, as in A[i * n + j]")
	case len(s.levels) > 0:
		v.Dims = t.dimsOf(s)
		v.IsPointer = s.levels[0].isPointer
		v.IsLive = v.IsLive || v.IsPointer || len(t.usesOutside(d)) > 0
		t.surroundings.IsRestrict[v.Name] = !v.IsPointer || hasWord(d.Declarator, "restrict", "__restrict", "__restrict__")
	}
	v.IsExposed = !v.IsPointer && (len(v.Dims) > 0 || !d.isAutomatic() || t.unit.isAddressTaken(d))
	if v.IsLocal {
		v.Name = t.region.Names.Fresh(v.Name)
	}
	t.variables[d] = v
	t.region.Variables = append(t.region.Variables, v)
	return v
}

// dimsOf returns the sizes of an array. Only the first may be unknown.
func (t *translator) dimsOf(s shape) []*expr.Expr {
	dims := make([]*expr.Expr, len(s.levels))
	required := t.required
	for dim, l := range s.levels {
		var size *expr.Expr
		read := func() { size, _ = t.polynomial(l.size) }
		if dim > 0 {
			read()
			dims[dim] = size
		} else if l.size != nil && !l.isPointer && t.attempt(read) {
			dims[dim] = size
		}
	}
	t.required = required
	return dims
}
