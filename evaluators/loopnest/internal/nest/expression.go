package nest

import (
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"modernc.org/cc/v4"

	"github.com/attune/attune/evaluators/internal/csyntax"
)

func identifier(node cc.ExpressionNode) string {
	if n, ok := csyntax.Unparen(node).(*cc.PrimaryExpression); ok && n.Case == cc.PrimaryExpressionIdent {
		return n.Token.SrcStr()
	}
	return ""
}

// split takes arithmetic apart. A sign has no left side.
func split(node cc.ExpressionNode) (operator string, left, right cc.ExpressionNode) {
	switch n := csyntax.Unparen(node).(type) {
	case *cc.AdditiveExpression:
		return n.Token.SrcStr(), n.AdditiveExpression, n.MultiplicativeExpression
	case *cc.MultiplicativeExpression:
		return n.Token.SrcStr(), n.MultiplicativeExpression, n.CastExpression
	case *cc.UnaryExpression:
		if n.Case == cc.UnaryExpressionMinus || n.Case == cc.UnaryExpressionPlus {
			return n.Token.SrcStr(), nil, n.CastExpression
		}
	}
	return "", nil, nil
}

// constant returns the value of an expression that names nothing.
func constant(node cc.ExpressionNode) (value float64, whole, ok bool) {
	if slices.ContainsFunc(cc.NodeTokens(node), func(t cc.Token) bool { return t.Ch == rune(cc.IDENTIFIER) }) {
		return 0, false, false
	}
	switch v := reflect.ValueOf(node.Value()); {
	case v.CanInt():
		return float64(v.Int()), true, true
	case v.CanUint():
		return float64(v.Uint()), true, true
	case v.CanFloat():
		return v.Float(), false, !math.IsInf(v.Float(), 0) && !math.IsNaN(v.Float())
	}
	return 0, false, false
}

func (p *parser) affine(node cc.ExpressionNode) (a Affine) {
	zero := Affine{Coefficients: make([]int, len(p.Loops))}
	a = zero.plus(0, zero)
	operator, left, right := split(node)
	if value, whole, _ := constant(node); whole {
		a.Constant = int(max(-2*maxNumber, min(value, 2*maxNumber)))
	} else if loop := p.counter(identifier(node)); loop >= 0 {
		a.Coefficients[loop] = 1
		a.Constant = p.starts[loop]
	} else if operator == "+" || operator == "-" {
		if left != nil {
			a = p.affine(left)
		}
		sign := 1
		if operator == "-" {
			sign = -1
		}
		a = a.plus(sign, p.affine(right))
	} else if operator == "*" {
		x := p.affine(left)
		y := p.affine(right)
		if y.isConstant() {
			x, y = y, x
		}
		a = zero.plus(x.Constant, y)
		if !x.isConstant() {
			p.errorf("%s is not affine: it multiplies two counters", source(node))
		}
	} else {
		p.errorf("%s is not affine: bounds and subscripts may only add counters and constants, "+
			"and multiply them by constants", source(node))
	}
	tooLarge := func(x int) bool { return x > maxNumber || x < -maxNumber }
	if slices.ContainsFunc(append(a.Coefficients, a.Constant), tooLarge) {
		p.errorf("%s is past the limit of 2^30", source(node))
		return zero
	}
	return a
}

func (p *parser) assignment(node cc.ExpressionNode) {
	set, ok := csyntax.Unparen(node).(*cc.AssignmentExpression)
	if !ok || !slices.Contains([]string{"=", "+=", "-="}, set.Token.SrcStr()) {
		p.errorf("%s is no assignment by =, += or -=", source(node))
		return
	}
	p.Write = p.ref(set.UnaryExpression)
	p.Operator = set.Token.SrcStr()
	p.Value = p.value(set.AssignmentExpression)
	// x = x + y and x = y + x are sums too.
	switch v := p.Value; {
	case p.err != nil || p.Operator != "=" || v.Left == nil:
	case (v.Operator == "+" || v.Operator == "-") && reflect.DeepEqual(v.Left.Ref, p.Write):
		p.Operator = v.Operator + "="
		p.Value = v.Right
		p.Reads = p.Reads[1:]
	case v.Operator == "+" && reflect.DeepEqual(v.Right.Ref, p.Write):
		p.Operator = "+="
		p.Value = v.Left
		p.Reads = p.Reads[:len(p.Reads)-1]
	}
}

// isUnsigned reports whether C computes an expression modulo a power of two.
func isUnsigned(node cc.ExpressionNode) bool {
	return cc.IsIntegerType(node.Type()) && !cc.IsSignedInteger(node.Type())
}

func (p *parser) value(node cc.ExpressionNode) *Expr {
	if value, _, ok := constant(node); ok {
		text := strconv.FormatFloat(value, 'g', -1, 64)
		if !strings.ContainsAny(text, ".e") {
			text += ".0"
		}
		if p.Real == "float" {
			text += "f"
			if value != 0 && (math.Abs(value) > math.MaxFloat32 || math.Abs(value) < 0x1p-126) {
				p.errorf("%s is outside the range of float, in which this nest computes", source(node))
			}
		}
		return &Expr{Text: text}
	}
	if operator, left, right := split(node); operator != "" && operator != "%" {
		e := &Expr{Operator: operator}
		if left != nil {
			e.Left = p.value(left)
		}
		e.Right = p.value(right)
		return e
	}
	name := identifier(node)
	if slices.ContainsFunc(p.Params, func(a *Array) bool { return a.Name == name && a.Dims == nil }) {
		return &Expr{Text: name}
	}
	p.Reads = append(p.Reads, p.ref(node))
	return &Expr{Ref: p.Reads[len(p.Reads)-1]}
}

func (p *parser) ref(node cc.ExpressionNode) *Ref {
	r := &Ref{Affine: Affine{Coefficients: make([]int, len(p.Loops))}}
	base := csyntax.Unparen(node)
	for {
		n, ok := base.(*cc.PostfixExpression)
		if !ok || n.Case != cc.PostfixExpressionIndex {
			break
		}
		r.Subscripts = slices.Insert(r.Subscripts, 0, p.affine(n.ExpressionList))
		base = csyntax.Unparen(n.PostfixExpression)
	}
	i := slices.IndexFunc(p.Params, func(a *Array) bool { return a.Name == identifier(base) })
	if i < 0 || len(r.Subscripts) == 0 || len(r.Subscripts) != len(p.Params[i].Dims) {
		p.errorf("%s is no element of an array that is a parameter; "+
			"the assignment may hold those, scalar parameters, numbers up to double and + - * /", source(node))
		return r
	}
	r.Array = p.Params[i]
	for dim, subscript := range r.Subscripts {
		if low, high := p.reach(subscript); low < 0 || high >= r.Array.Dims[dim] {
			p.errorf("%s leaves its array: a subscript runs from %d to %d, where the size is %d",
				source(node), low, high, r.Array.Dims[dim])
		}
		r.Affine = subscript.plus(r.Array.Dims[dim], r.Affine)
	}
	return r
}
