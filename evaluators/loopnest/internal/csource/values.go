package csource

// This file reads the values that statements compute.

import (
	"fmt"
	"slices"
	"strings"

	"modernc.org/cc/v4"

	"github.com/attune/attune/evaluators/loopnest/internal/expr"
	"github.com/attune/attune/evaluators/loopnest/internal/scop"
)

// mathFunctions has, by their numbers of arguments, the pure functions on doubles. Each has a twin on floats.
var mathFunctions = [...]string{
	1: "sqrt cbrt fabs exp exp2 expm1 log log2 log10 log1p sin cos tan asin acos atan sinh cosh tanh asinh acosh atanh " +
		"erf erfc tgamma floor ceil round trunc rint nearbyint",
	2: "pow atan2 hypot fmin fmax fdim fmod remainder copysign",
	3: "fma",
}

func (t *translator) value(node cc.ExpressionNode) *expr.Expr {
	if t.err != nil {
		return expr.Const(0)
	}
	switch operator, left, right := binary(node); operator {
	case "":
	case "&&", "||":
		return operation(operator, t.test(left), t.value(right))
	default:
		return operation(operator, t.value(left), t.value(right))
	}
	switch operator, operand := unary(node); operator {
	case "+", "-", "~", "!":
		return unaryOperation(operator, t.value(operand))
	}
	if function, args := call(node); function != nil {
		return t.call(node, function, args)
	}
	switch n := unparen(node).(type) {
	case *cc.CastExpression:
		return expr.Convert(t.value(n.CastExpression), t.castType(n))
	case *cc.ConditionalExpression:
		if n.ExpressionList != nil {
			args := []*expr.Expr{t.test(n.LogicalOrExpression), t.value(n.ExpressionList), t.value(n.ConditionalExpression)}
			return &expr.Expr{Op: expr.Select, Args: args, Type: expr.Common(args[1].Type, args[2].Type)}
		}
	case *cc.PrimaryExpression:
		return t.primary(n)
	}
	return t.load(node)
}

// test reads a value that decides whether another is computed. If it is affine, the model knows when that is.
func (t *translator) test(node cc.ExpressionNode) *expr.Expr {
	var condition *expr.Expr
	isAffine := t.attempt(func() {
		hazards := len(t.unsigned)
		condition = t.condition(node)
		// Unsigned tests such as x - 1 < n may be meant to wrap around.
		if len(t.unsigned) > hazards && strings.Contains(source(node), "-") {
			t.refuse(node, "may wrap around")
		}
	})
	if !isAffine {
		return t.value(node)
	}
	return &expr.Expr{Op: expr.Index, Args: []*expr.Expr{condition}, Type: expr.Int}
}

func operation(operator string, a, b *expr.Expr) *expr.Expr {
	e := &expr.Expr{Op: operator, Args: []*expr.Expr{a, b}, Type: expr.Common(a.Type, b.Type)}
	if scop.IsCondition(e) {
		e.Type = expr.Int
	} else if operator == "<<" || operator == ">>" {
		e.Type = a.Type.Promoted()
	}
	return e
}

func unaryOperation(operator string, a *expr.Expr) *expr.Expr {
	e := &expr.Expr{Op: operator, Args: []*expr.Expr{a}, Type: a.Type.Promoted()}
	switch operator {
	case "+":
		return expr.Convert(a, e.Type)
	case "-":
		e.Op = expr.Negate
	case "!":
		e.Type = expr.Int
	}
	return e
}

func (t *translator) primary(n *cc.PrimaryExpression) *expr.Expr {
	literal := &expr.Expr{Op: expr.Literal, Name: n.Token.SrcStr(), Type: expr.Int}
	var ok bool
	switch n.Case {
	case cc.PrimaryExpressionIdent:
		return t.name(n, literal)
	case cc.PrimaryExpressionChar:
		ok = true
	case cc.PrimaryExpressionInt, cc.PrimaryExpressionFloat:
		_, literal.Type, ok = parseNumber(literal.Name)
	}
	if !ok {
		return t.refuse(n, "is no integer, float or double")
	}
	return literal
}

// name reads one as a value. The literal stands for it if it is a constant.
func (t *translator) name(n *cc.PrimaryExpression, literal *expr.Expr) *expr.Expr {
	d := t.unit.declarationOf(n)
	alias, isAlias := t.aliases[d]
	if slices.Contains(t.counters, d) || isAlias && alias.variable == nil {
		index, indexType := t.symbol(n)
		return &expr.Expr{Op: expr.Cast, Type: indexType, Args: []*expr.Expr{{Op: expr.Index, Args: []*expr.Expr{index}, Type: expr.Long}}}
	}
	if d != nil {
		return t.load(n)
	}
	body := t.numbers[literal.Name]
	if value, isEnumerator := t.unit.constant(n, 0); isEnumerator {
		body = fmt.Sprintf(" (%d)", value)
	}
	var ok bool
	if _, literal.Type, ok = parseMacro(body); !ok {
		return t.refuse(n, "is not known; if it is a size, add it to sizes")
	}
	t.surroundings.Declarations = appendNew(t.surroundings.Declarations, "#define "+literal.Name+body)
	return literal
}

func (t *translator) call(node cc.Node, function *cc.PrimaryExpression, args []cc.ExpressionNode) *expr.Expr {
	e := &expr.Expr{Op: expr.Call, Name: function.Token.SrcStr()}
	name := strings.TrimPrefix(e.Name, "__builtin_")
	var known []string
	if len(args) < len(mathFunctions) {
		known = strings.Fields(mathFunctions[len(args)])
	}
	declared, _ := lookUp(function.LexicalScope(), function.Token).(*cc.Declarator)
	switch {
	case declared != nil && (t.unit.declarations[declared] == nil || t.unit.declarations[declared].function != nil):
		return t.refuse(node, "calls a function of the program's own; make it a macro, or move the call out of the region")
	case slices.Contains(known, name):
		e.Type = expr.Double
	case slices.Contains(known, strings.TrimSuffix(name, "f")):
		e.Type = expr.Float
	case len(args) == 1 && (name == "abs" || name == "labs"):
		e.Type = map[string]expr.Type{"abs": expr.Int, "labs": expr.Long}[name]
	default:
		return t.refuse(node, "calls what is not a pure function of math.h")
	}
	for _, arg := range args {
		e.Args = append(e.Args, t.value(arg))
	}
	if name == e.Name {
		parameters := strings.Join(slices.Repeat([]string{e.Type.Name}, len(args)), ", ")
		prototype := fmt.Sprintf("%s %s(%s);", e.Type.Name, name, parameters)
		t.surroundings.Declarations = appendNew(t.surroundings.Declarations, prototype)
	}
	return e
}

func (t *translator) castType(n *cc.CastExpression) expr.Type {
	s, ok := t.unit.specified(n.TypeName.SpecifierQualifierList, t.scope)
	if !ok || len(s.levels) > 0 || n.TypeName.AbstractDeclarator != nil {
		t.refuse(n, "casts to what is no integer, float or double")
	}
	t.noteTypedef(s)
	return s.element
}

// shapeWithin returns that of a variable, and notes a typedef that the region's text needs for it.
func (t *translator) shapeWithin(d *declaration) (shape, bool) {
	s, ok := t.unit.shapeOf(d)
	if t.isLocal(d) {
		t.noteTypedef(s)
	}
	return s, ok
}

func (t *translator) noteTypedef(s shape) {
	if s.typedef != "" {
		typedef := fmt.Sprintf("typedef %s %s;", s.element.Name, s.typedef)
		t.surroundings.Declarations = appendNew(t.surroundings.Declarations, typedef)
	}
}
