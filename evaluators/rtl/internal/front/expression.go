package front

import (
	"encoding/binary"
	"math/big"
	"strings"

	"modernc.org/cc/v4"

	"github.com/attune/attune/evaluators/internal/csyntax"
	"github.com/attune/attune/evaluators/rtl/internal/ir"
)

// unwrap goes inside what only groups.
func unwrap(n cc.ExpressionNode) cc.ExpressionNode {
	switch x := n.(type) {
	case *cc.ConstantExpression:
		return unwrap(x.ConditionalExpression)
	case *cc.ExpressionList:
		if x.ExpressionList == nil {
			return unwrap(x.AssignmentExpression)
		}
	case *cc.PrimaryExpression:
		switch x.Case {
		case cc.PrimaryExpressionExpr:
			return unwrap(x.ExpressionList)
		case cc.PrimaryExpressionGeneric:
			return unwrap(x.GenericSelection.Associated().AssignmentExpression)
		}
	}
	return n
}

// value emits an expression.
func (g *generator) value(n cc.ExpressionNode) value {
	n = unwrap(n)
	g.at = n
	if p := g.lvalue(n); p != nil {
		g.at = n
		return g.load(p)
	}
	switch op, left, right := csyntax.Binary(n); {
	case op == "&&" || op == "||":
		return g.logical(n)
	case mirrored[op] != "":
		return g.outcome(g.comparison(n), true)
	case op != "":
		a, b := g.value(left), g.value(right)
		g.at = n
		return g.binary(op, a, b)
	}
	switch x := n.(type) {
	case *cc.PrimaryExpression:
		return g.primary(x)
	case *cc.PostfixExpression:
		if x.Case == cc.PostfixExpressionCall {
			return g.call(x)
		}
		return g.increment(x.PostfixExpression, x.Token.SrcStr()[:1], true)
	case *cc.UnaryExpression:
		return g.unary(x)
	case *cc.CastExpression:
		v := g.value(x.CastExpression)
		g.at = n
		return g.convert(v, g.typeOf(x.TypeName.Type()))
	case *cc.ConditionalExpression:
		return g.conditional(x)
	case *cc.AssignmentExpression:
		v, p := g.value(x.AssignmentExpression), g.assignable(x.UnaryExpression)
		if g.at = n; x.Case != cc.AssignmentExpressionAssign {
			v = g.binary(strings.TrimSuffix(x.Token.SrcStr(), "="), g.load(p), v)
		}
		return g.store(p, v)
	case *cc.ExpressionList:
		for ; x.ExpressionList != nil; x = x.ExpressionList {
			g.effect(x.AssignmentExpression)
		}
		return g.value(x.AssignmentExpression)
	}
	fail(n, "the expression %s is not supported", quote(n))
	return value{}
}

// effect emits a full expression whose value is not used.
func (g *generator) effect(n cc.ExpressionNode) {
	if n != nil {
		g.value(n)
		g.settle()
	}
}

// lvalue returns nil, and emits nothing, for an expression that names no object or function.
func (g *generator) lvalue(n cc.ExpressionNode) *place {
	switch x := unwrap(n).(type) {
	case *cc.PrimaryExpression:
		if x.Case == cc.PrimaryExpressionString || x.Case == cc.PrimaryExpressionLString {
			return g.stringLiteral(x)
		} else if _, isConstant := x.ResolvedTo().(*cc.Enumerator); x.Case == cc.PrimaryExpressionIdent && !isConstant {
			return g.named(x)
		}
	case *cc.UnaryExpression:
		if x.Case == cc.UnaryExpressionDeref {
			return g.pointedTo(x, g.value(x.CastExpression))
		}
	case *cc.PostfixExpression:
		switch x.Case {
		case cc.PostfixExpressionIndex:
			a, b := g.value(x.PostfixExpression), g.value(x.ExpressionList)
			g.at = x
			p := g.pointedTo(x, g.binary("+", a, b))
			if a.at != nil {
				p.align, p.volatile = min(p.align, a.at.align), p.volatile || a.at.volatile
			}
			return p
		case cc.PostfixExpressionSelect:
			return g.within(g.value(x.PostfixExpression).at, x.Field().Offset(), x.Field().Type(), x.Field())
		case cc.PostfixExpressionPSelect:
			return g.within(g.pointedTo(x, g.value(x.PostfixExpression)), x.Field().Offset(), x.Field().Type(), x.Field())
		case cc.PostfixExpressionComplit:
			return g.compoundLiteral(x)
		}
	}
	return nil
}

func (g *generator) assignable(n cc.ExpressionNode) *place {
	p := g.lvalue(n)
	if p == nil || p.decays() {
		fail(n, "%s cannot be assigned to", quote(n))
	} else if p.declared != nil && isConst(p.declared) {
		fail(n, "%s is const, and cannot be assigned to", quote(n))
	}
	return p
}

func (g *generator) pointedTo(n cc.Node, v value) *place {
	if g.at = n; v.class != pointer {
		fail(n, "%s needs a pointer", quote(n))
	}
	return g.placeAt(v, v.of)
}

func (g *generator) named(n *cc.PrimaryExpression) *place {
	d, _ := n.ResolvedTo().(*cc.Declarator)
	p := g.locals[d]
	if d == nil || d.IsParam() {
		p = g.locals[n.Token.SrcStr()]
	}
	switch {
	case p != nil && p.variable != 0 && varies(p.declared):
		return g.placeAt(g.load(&place{ctype: pointerTo(nil), variable: p.variable}), p.declared)
	case p != nil:
		return p
	case d == nil || d.IsParam() || d.StorageDuration() != cc.Static:
		fail(n, "%s is not constant, or not declared here", quote(n))
	}
	sym := g.symbol(d)
	g.use(sym, n)
	return g.placeAt(addressOf(sym), d.Type())
}

// stringBytes returns those of a literal, or nil for another expression.
func stringBytes(n cc.ExpressionNode) []byte {
	if x, ok := unwrap(n).(*cc.PrimaryExpression); ok && (x.Case == cc.PrimaryExpressionString || x.Case == cc.PrimaryExpressionLString) {
		if text, ok := x.Value().(cc.StringValue); ok {
			return []byte(text)
		}
		bytes, _ := binary.Append(nil, binary.LittleEndian, x.Value()) // It is a slice of integers.
		return bytes
	}
	return nil
}

func (g *generator) stringLiteral(n *cc.PrimaryExpression) *place {
	bytes := stringBytes(n)
	if g.strings[string(bytes)] == 0 {
		sym := g.newStatic(".string")
		g.strings[string(bytes)], g.Data = sym, append(g.Data, &ir.Data{Sym: sym, Size: int32(len(bytes)), Align: 4, Bytes: bytes, ReadOnly: true})
	}
	return g.placeAt(addressOf(g.strings[string(bytes)]), n.Type().Undecay())
}

// known returns a value that the parser has worked out.
func (g *generator) known(n cc.ExpressionNode, t ctype) value {
	switch x := n.Value().(type) {
	case cc.Int64Value:
		return constant(t, int64(x))
	case cc.UInt64Value:
		return constant(t, int64(x))
	case cc.Float64Value:
		return real(t, float64(x))
	case *cc.LongDoubleValue:
		nearest, _ := (*big.Float)(x).Float64()
		return real(t, nearest)
	}
	fail(n, "the value of %s is not known", quote(n))
	return value{}
}

func (g *generator) primary(n *cc.PrimaryExpression) value {
	if n.Case == cc.PrimaryExpressionStmt && !g.static {
		return g.compound(n.CompoundStatement)
	}
	v := g.known(n, g.typeOf(n.Type()))
	if n.Case == cc.PrimaryExpressionIdent && v.bits == int64(int32(v.bits)) {
		v.ctype = intType
	}
	return v
}

func (g *generator) unary(n *cc.UnaryExpression) value {
	switch n.Case {
	case cc.UnaryExpressionInc, cc.UnaryExpressionDec:
		return g.increment(n.UnaryExpression, n.Token.SrcStr()[:1], false)
	case cc.UnaryExpressionAddrof:
		p := g.lvalue(n.CastExpression)
		if g.at = n; p == nil {
			fail(n, "%s has no address", quote(n.CastExpression))
		}
		return g.address(p)
	case cc.UnaryExpressionSizeofType:
		return g.sizeOf(n.TypeName.Type())
	case cc.UnaryExpressionSizeofExpr:
		if t := n.UnaryExpression.Type().Undecay(); varies(t) {
			return g.sizeOf(g.lvalue(n.UnaryExpression).declared)
		}
		// The parser gives the constants of a packed enum that enum's type.
		if x, ok := unwrap(n.UnaryExpression).(*cc.PrimaryExpression); ok {
			if _, isConstant := x.ResolvedTo().(*cc.Enumerator); isConstant {
				return constant(uintType, max(4, x.Type().Size()))
			}
		}
		return g.known(n, uintType)
	case cc.UnaryExpressionAlignofExpr, cc.UnaryExpressionAlignofType:
		return g.known(n, uintType)
	case cc.UnaryExpressionNot:
		return g.outcome(g.isNonzero(g.value(n.CastExpression)), false)
	case cc.UnaryExpressionPlus, cc.UnaryExpressionMinus, cc.UnaryExpressionCpl:
	default:
		fail(n, "the operator %s is not supported", n.Token.SrcStr())
	}
	v := g.value(n.CastExpression)
	switch g.at = n; {
	case n.Case == cc.UnaryExpressionCpl:
		return g.binary("^", v, constant(intType, -1))
	case n.Case == cc.UnaryExpressionPlus:
		return g.convert(v, promoted(v.ctype))
	case v.class != float:
		return g.binary("-", constant(intType, 0), v)
	case v.known:
		return real(v.ctype, -v.real)
	}
	return value{ctype: v.ctype, low: g.result(ir.Inst{Op: ir.FloatNegate, Type: v.floatType(), B: v.low})}
}

func (g *generator) increment(n cc.ExpressionNode, op string, post bool) value {
	p := g.assignable(n)
	old := g.load(p)
	update := func() value { return g.store(p, g.binary(op, old, constant(intType, 1))) }
	if !post {
		return update()
	} else if p.variable != 0 && !p.boolean {
		g.pending = append(g.pending, func() { update() })
	} else {
		update()
	}
	return old
}

func (g *generator) sizeOf(t cc.Type) value {
	if !varies(t) {
		return constant(uintType, int64(g.fixedSize(t)))
	}
	array := t.(*cc.ArrayType)
	length := constant(uintType, array.Len())
	if held := g.lengths[array.SizeExpression()]; array.IsVLA() && held != nil {
		length = g.load(held)
	} else if array.IsVLA() {
		length = g.convert(g.value(array.SizeExpression()), uintType)
	}
	return g.binary("*", length, g.sizeOf(array.Elem()))
}
