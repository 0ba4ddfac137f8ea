package front

import (
	"cmp"
	"math"

	"modernc.org/cc/v4"

	"github.com/attune/attune/evaluators/internal/csyntax"
	"github.com/attune/attune/evaluators/rtl/internal/ir"
)

// conditions has those of each comparison, for signed, unsigned and floating operands.
var (
	conditions = map[string][3]ir.Cond{
		"==": {ir.EQ, ir.EQ, ir.EQ}, "!=": {ir.NE, ir.NE, ir.NE},
		"<": {ir.LT, ir.LO, ir.MI}, "<=": {ir.LE, ir.LS, ir.LS}, ">": {ir.GT, ir.HI, ir.GT}, ">=": {ir.GE, ir.HS, ir.GE},
	}
	mirrored = map[string]string{"==": "==", "!=": "!=", "<": ">", "<=": ">=", ">": "<", ">=": "<="}
)

// A comparison has operands of one type.
type comparison struct {
	op   string
	a, b value
}

func (g *generator) compare(op string, a, b value) comparison {
	t := uintType
	if a.arithmetic() && b.arithmetic() {
		t = common(a.ctype, b.ctype)
	} else if a.class == float || b.class == float {
		t = pointerTo(nil)
	}
	if a, b = g.convert(a, t), g.convert(b, t); a.known && !b.known {
		return comparison{mirrored[op], b, a}
	}
	return comparison{op, a, b}
}

func (g *generator) isNonzero(v value) comparison {
	if v.known {
		v = truth(v.nonzero())
	}
	return g.compare("!=", v, constant(intType, 0))
}

// decided reports whether it holds, if that is known.
func (c comparison) decided() (holds, known bool) {
	order := cmp.Compare(c.a.bits, c.b.bits)
	if c.a.class == float {
		order = cmp.Compare(c.a.real, c.b.real)
	} else if !c.a.signed {
		order = cmp.Compare(uint64(c.a.bits), uint64(c.b.bits))
	}
	if math.IsNaN(c.a.real) || math.IsNaN(c.b.real) {
		return c.op == "!=", c.a.known && c.b.known
	}
	return conditions[c.op][0].Holds(int32(order), 0), c.a.known && c.b.known && c.a.sym == c.b.sym
}

// branchOn jumps if the comparison's result is sense.
func (g *generator) branchOn(c comparison, sense bool, to label) {
	if holds, known := c.decided(); known && holds == sense {
		g.jump(to)
		return
	} else if known {
		g.settle()
		return
	}
	a, b := g.inRegisters(c.a), g.inRegisters(c.b)
	g.settle()
	conds, op := conditions[c.op], ir.Compare
	if !sense {
		conds = [3]ir.Cond{conds[0] ^ 1, conds[1] ^ 1, conds[2] ^ 1}
	}
	if conds[0] <= ir.NE {
		op = ir.Equal
	}
	test := func(op ir.Op, a, b ir.Reg, cond ir.Cond, to label) {
		g.emit(ir.Inst{Op: op, D: ir.Flags, A: a, B: b})
		g.branch(cond, to)
	}
	cond := conds[map[bool]int{false: 1}[a.signed]]
	switch {
	case a.class == float:
		g.emit(ir.Inst{Op: ir.FloatCompare, Type: a.floatType(), D: ir.FloatFlags, A: a.low, B: b.low})
		g.emit(ir.Inst{Op: ir.CopyFlags, D: ir.Flags, A: ir.FloatFlags})
		g.branch(conds[2], to)
	case !a.long():
		test(op, a.low, b.low, cond, to)
	case op == ir.Equal:
		differences := g.longOperation(ir.Xor, a, b)
		test(op, g.operation(ir.Or, differences.low, differences.high), g.immediate(0), cond, to)
	default:
		// The high words decide, unless they are equal.
		strict, other := cmp.Or(map[ir.Cond]ir.Cond{ir.LE: ir.LT, ir.GE: ir.GT, ir.LS: ir.LO, ir.HS: ir.HI}[cond], cond), g.newLabel()
		test(op, a.high, b.high, strict, to)
		test(ir.Equal, a.high, b.high, ir.NE, other)
		test(op, a.low, b.low, conds[1], to)
		g.mark(other)
	}
}

// valueOf returns 0 or 1, given what jumps if the result is 0.
func (g *generator) valueOf(unless func(to label)) value {
	result, end := g.immediate(0), g.newLabel()
	unless(end)
	g.emit(ir.Inst{Op: ir.Move, D: result, Imm: 1})
	g.mark(end)
	return value{ctype: intType, low: result}
}

func (g *generator) outcome(c comparison, sense bool) value {
	if holds, known := c.decided(); known {
		return truth(holds == sense)
	}
	return g.valueOf(func(to label) { g.branchOn(c, !sense, to) })
}

func (g *generator) truthOf(v value) value { return g.outcome(g.isNonzero(v), true) }

// jumpIf jumps if an expression's truth is sense.
func (g *generator) jumpIf(n cc.ExpressionNode, sense bool, to label) {
	n = unwrap(n)
	switch op, left, right := csyntax.Binary(n); {
	case op == "&&" && !sense, op == "||" && sense:
		g.jumpIf(left, sense, to)
		g.jumpIf(right, sense, to)
	case op == "&&", op == "||":
		decided := g.newLabel()
		g.jumpIf(left, !sense, decided)
		g.jumpIf(right, sense, to)
		g.mark(decided)
	case mirrored[op] != "":
		g.branchOn(g.comparison(n), sense, to)
	default:
		if not, ok := n.(*cc.UnaryExpression); ok && not.Case == cc.UnaryExpressionNot {
			g.jumpIf(not.CastExpression, !sense, to)
		} else {
			g.branchOn(g.isNonzero(g.value(n)), sense, to)
		}
	}
}

func (g *generator) comparison(n cc.ExpressionNode) comparison {
	op, left, right := csyntax.Binary(n)
	a, b := g.value(left), g.value(right)
	g.at = n
	return g.compare(op, a, b)
}

func (g *generator) logical(n cc.ExpressionNode) value {
	if !g.static {
		g.settle()
		return g.valueOf(func(to label) { g.jumpIf(n, false, to) })
	}
	op, left, right := csyntax.Binary(n)
	if v := g.truthOf(g.value(left)); !v.known || v.nonzero() == (op == "||") {
		return v
	}
	return g.truthOf(g.value(right))
}

func (g *generator) conditional(n *cc.ConditionalExpression) value {
	if n.ExpressionList == nil {
		fail(n, "?: without its middle operand is not supported")
	}
	if g.static {
		test, a, b := g.value(n.LogicalOrExpression), g.value(n.ExpressionList), g.value(n.ConditionalExpression)
		if g.at = n; !test.known {
			return test
		}
		return g.convert(map[bool]value{true: a, false: b}[test.nonzero()], either(a, b))
	}
	// The type depends on both arms, so the first is finished after the second.
	second, end := g.newLabel(), g.newLabel()
	g.jumpIf(n.LogicalOrExpression, false, second)
	var (
		arms   [2]value
		blocks [2]int
	)
	for i, arm := range []cc.ExpressionNode{n.ExpressionList, n.ConditionalExpression} {
		if g.startBlock(); i == 1 {
			g.places[second] = int32(g.block)
		}
		arms[i] = g.value(arm)
		if g.settle(); g.f.Blocks[g.block].Last().Op > ir.Call {
			g.startBlock()
		}
		blocks[i] = g.block
	}
	g.at = n
	v := value{ctype: either(arms[0], arms[1]), low: g.f.NewReg(), high: g.f.NewReg()}
	for i, arm := range arms {
		g.block = blocks[i]
		if arm = g.convert(arm, v.ctype); arm.class == record {
			arm = g.address(arm.at)
		}
		if arm.class != void {
			arm = g.inRegisters(arm)
			if g.emit(ir.Copy(v.low, arm.low, arm.class == float)); arm.long() {
				g.emit(ir.Copy(v.high, arm.high, false))
			}
		}
		if i == 0 {
			g.jump(end)
		}
	}
	if g.mark(end); v.class == record {
		p := g.placeAt(value{ctype: pointerTo(v.of), low: v.low}, v.of)
		p.align = min(arms[0].at.align, arms[1].at.align)
		return g.load(p)
	}
	return v
}

// either returns the type of a conditional expression.
func either(a, b value) ctype {
	switch {
	case a.arithmetic() && b.arithmetic():
		return common(a.ctype, b.ctype)
	case a.class == void || b.class == void:
		return ctype{}
	case a.class == integer || a.number() && b.class == pointer && a.of.Kind() == cc.Void:
		return b.ctype
	}
	return a.ctype
}
