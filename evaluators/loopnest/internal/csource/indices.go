package csource

// This file reads bounds, conditions and subscripts.

import (
	"cmp"
	"slices"
	"strings"

	"modernc.org/cc/v4"

	"github.com/attune/attune/evaluators/internal/csyntax"
	"github.com/attune/attune/evaluators/loopnest/internal/expr"
	"github.com/attune/attune/evaluators/loopnest/internal/scop"
)

const (
	readsData = "depends on data"
	// maxNumber keeps indices, and their products with sizes, far from overflow.
	maxNumber = 1 << 31
)

// index reads an expression that must be affine, and returns its type in C.
func (t *translator) index(node cc.ExpressionNode) (*expr.Expr, expr.Type) {
	index, indexType := t.polynomial(node)
	return t.affine(node, index), indexType
}

func (t *translator) affine(node cc.Node, index *expr.Expr) *expr.Expr {
	affine, product := t.region.Affine(index)
	if product != nil {
		return t.refuseUnlessPinned(node, scop.NotAffine, product)
	}
	return affine
}

// refuseUnlessPinned is for an index that might do, if a parameter in it were a number.
func (t *translator) refuseUnlessPinned(node cc.Node, reason string, index *expr.Expr) *expr.Expr {
	if t.err == nil {
		t.err = &scop.Error{Place: t.placeOf(node), Reason: reason, Params: t.region.ParamsOf(index)}
	}
	return expr.Const(0)
}

// condition reads one that must be affine.
func (t *translator) condition(node cc.ExpressionNode) *expr.Expr {
	if operator, operand := unary(node); operator == "!" {
		return expr.New("!", t.condition(operand))
	}
	operator, left, right := csyntax.Binary(node)
	if operator == "&&" || operator == "||" {
		return expr.New(operator, t.condition(left), t.condition(right))
	}
	if !scop.IsCondition(expr.New(operator)) {
		index, _ := t.index(node)
		return expr.New("!=", index, expr.Const(0))
	}
	a, leftType := t.index(left)
	b, rightType := t.index(right)
	common := expr.Common(leftType, rightType)
	t.convert(a, leftType, common)
	t.convert(b, rightType, common)
	if common.IsUnsigned {
		t.requireWithin(common, a, b)
	}
	return expr.New(operator, a, b)
}

// polynomial reads an index that may hold any products, as the subscript of a flat array does.
func (t *translator) polynomial(node cc.ExpressionNode) (*expr.Expr, expr.Type) {
	if operator, left, right := csyntax.Binary(node); operator != "" && strings.Contains("+ - * / %", operator) {
		return t.arithmetic(node, operator, left, right)
	}
	if operator, left, right := csyntax.Binary(node); operator == "<<" || operator == ">>" {
		return t.shift(node, operator, left, right)
	}
	switch operator, operand := unary(node); operator {
	case "+":
		return t.polynomial(operand)
	case "-":
		index, indexType := t.polynomial(operand)
		return expr.New(expr.Negate, index), indexType
	}
	switch n := csyntax.Unparen(node).(type) {
	case *cc.CastExpression:
		index, from := t.polynomial(n.CastExpression)
		if to := t.castType(n); !to.IsFloat && to.Size >= expr.Int.Size {
			t.convert(index, from, to)
			return index, to
		}
	case *cc.ConditionalExpression:
		return t.extremum(n)
	case *cc.PrimaryExpression:
		if n.Case == cc.PrimaryExpressionIdent {
			return t.symbol(n)
		}
		if value, numberType, _ := parseNumber(n.Token.SrcStr()); n.Case == cc.PrimaryExpressionInt {
			if value < 0 || value > maxNumber {
				return t.refuse(node, "is past the limit of 2^31"), expr.Int
			}
			return expr.Const(value), numberType
		}
	case *cc.PostfixExpression:
		if n.Case == cc.PostfixExpressionIndex {
			return t.refuse(node, "is not affine: it %s", readsData), expr.Int
		}
	}
	const format = "is not affine: bounds, conditions and subscripts may only add counters and sizes, " +
		"and multiply or divide them by constants"
	return t.refuse(node, format), expr.Int
}

func (t *translator) arithmetic(node cc.Node, operator string, left, right cc.ExpressionNode) (*expr.Expr, expr.Type) {
	a, leftType := t.polynomial(left)
	b, rightType := t.polynomial(right)
	common := expr.Common(leftType, rightType)
	t.convert(a, leftType, common)
	t.convert(b, rightType, common)
	if operator != "/" && operator != "%" {
		return expr.New(operator, a, b), common
	}
	divisor := b.Linear()
	if !divisor.IsConstant() || divisor.Constant < 1 {
		return t.refuseUnlessPinned(node, "is not affine: it divides by what is not a positive constant", b), common
	}
	a = t.affine(left, a)
	if common.IsUnsigned {
		t.requireWithin(common, a)
	}
	return expr.New(operator, a, expr.Const(divisor.Constant)), common
}

func (t *translator) shift(node cc.Node, operator string, left, right cc.ExpressionNode) (*expr.Expr, expr.Type) {
	index, indexType := t.index(left)
	distance, _ := t.polynomial(right)
	bits := distance.Linear()
	if !bits.IsConstant() || bits.Constant < 0 || bits.Constant > 30 {
		return t.refuseUnlessPinned(node, "is not affine: it shifts by what is not a constant below 31", distance), indexType
	}
	if operator == "<<" {
		return expr.New("*", index, expr.Const(1<<bits.Constant)), indexType
	}
	if indexType.IsUnsigned {
		t.requireWithin(indexType, index)
	}
	return expr.New(expr.FloorDiv, index, expr.Const(1<<bits.Constant)), indexType
}

// extremum reads a minimum, a maximum, or a clamp: x < low ? low : (x > high ? high : x), and its like.
func (t *translator) extremum(n *cc.ConditionalExpression) (*expr.Expr, expr.Type) {
	const reason = "is not affine: here ?: may only take the smaller or the larger of two, or clamp"
	if n.ExpressionList == nil {
		return t.refuse(n, reason), expr.Int
	}
	test := t.condition(n.LogicalOrExpression)
	yes, yesType := t.index(n.ExpressionList)
	no, noType := t.index(n.ConditionalExpression)
	common := expr.Common(yesType, noType)
	if op, a, b := scop.Extremum(expr.New(expr.Select, test, yes, no)); op != "" {
		return expr.New(op, a, b), common
	}
	for i, x := range no.Args {
		op, _, _ := scop.Extremum(expr.New(expr.Select, test, yes, x))
		if op == expr.Max && no.Op == expr.Min || op == expr.Min && no.Op == expr.Max {
			width := expr.New("-", no.Args[1-i], yes)
			if op == expr.Min {
				width = expr.New(expr.Negate, width)
			}
			t.required = append(t.required, requirement{width, "clamps to a range that is empty with these sizes"})
			return expr.New(op, yes, no), common
		}
	}
	return t.refuse(n, reason), expr.Int
}

// symbol reads a name: a counter, an alias or a parameter.
func (t *translator) symbol(name *cc.PrimaryExpression) (*expr.Expr, expr.Type) {
	d := t.unit.declarationOf(name)
	if d == nil {
		return t.constantSymbol(name)
	}
	s, ok := t.unit.shapeOf(d)
	alias, isAlias := t.aliases[d]
	switch {
	case !ok || len(s.levels) > 0 || s.element.IsFloat:
		return t.refuse(name, "is not affine: it is no integer, and %s", readsData), expr.Int
	case slices.Contains(t.counters, d):
		return expr.Counter(slices.Index(t.counters, d)), s.element
	case isAlias:
		return alias.offset, s.element
	case t.notIndices[d] != nil:
		t.err = cmp.Or(t.err, t.notIndices[d])
		return expr.Const(0), expr.Int
	case t.isLocal(d) || t.isAssignedWithin(d):
		const format = "is not affine: the region assigns to it; to name an index, declare it where it gets its one value"
		return t.refuse(name, format), expr.Int
	}
	value, isGiven := t.sizes[d.Name()]
	if !isGiven {
		value, isGiven = t.unit.constant(name, 0)
	}
	if !isGiven {
		return t.refuse(name, "needs a value to tune for; add it to sizes, as in: sizes = { %s = 1000 }", d.Name()), expr.Int
	}
	// A pointer could reach it, and so it is tested for overlap as any variable is.
	if !d.isAutomatic() && !hasWord(d.specifiers, "const") || t.unit.isAddressTaken(d) {
		t.region.ExposedSizes = appendNew(t.region.ExposedSizes, d.Name())
	}
	return t.param(name, Size{Type: s.element}, value), s.element.Promoted()
}

// constantSymbol reads a macro or an enumerator.
func (t *translator) constantSymbol(name *cc.PrimaryExpression) (*expr.Expr, expr.Type) {
	value, numberType, ok := parseMacro(t.numbers[name.Token.SrcStr()])
	if !ok {
		value, ok = t.unit.constant(name, 0)
		numberType = expr.Int
	}
	switch {
	case !ok:
		return t.refuse(name, "is not known; if it is a size, add it to sizes"), expr.Int
	case numberType.IsFloat:
		return t.refuse(name, "is not affine: it is no integer"), expr.Int
	}
	return t.param(name, Size{Type: numberType, IsConstant: true}, value), numberType
}

// param returns the symbol of a parameter, or its value if it is pinned.
func (t *translator) param(node *cc.PrimaryExpression, size Size, value int64) *expr.Expr {
	name := node.Token.SrcStr()
	if value > maxNumber || value < -maxNumber {
		return t.refuse(node, "is past the limit of 2^31")
	}
	at := slices.IndexFunc(t.surroundings.Sizes, func(s Size) bool { return s.Name == name })
	if at < 0 {
		at = len(t.surroundings.Sizes)
		t.region.NoteType(name, size.Type)
		size.Param = &scop.Param{Symbol: t.region.Names.Fresh(name), Name: name, IsPinned: slices.Contains(t.pinned, name)}
		t.surroundings.Sizes = append(t.surroundings.Sizes, size)
		t.region.Params = append(t.region.Params, size.Param)
		t.region.Sizes[size.Symbol] = value
	}
	if size = t.surroundings.Sizes[at]; size.IsPinned {
		return expr.Const(value)
	}
	return expr.Named(size.Symbol)
}
