package csource

// This file reads the values that statements compute.

import (
	"fmt"
	"slices"
	"strings"

	"modernc.org/cc/v4"

	"github.com/attune/attune/evaluators/internal/csyntax"
	"github.com/attune/attune/evaluators/loopnest/internal/expr"
	"github.com/attune/attune/evaluators/loopnest/internal/scop"
)

// mathFunctions has, by their numbers of arguments, the pure functions on doubles. Each has a twin on floats.
var mathFunctions = [...]string{
	0: "inf huge_val",
	1: "sqrt cbrt fabs exp exp2 expm1 log log2 log10 log1p sin cos tan asin acos atan sinh cosh tanh asinh acosh atanh " +
		"erf erfc tgamma floor ceil round trunc rint nearbyint",
	2: "pow atan2 hypot fmin fmax fdim fmod remainder copysign",
	3: "fma",
}

// integerFunctions has the pure ones that give an integer. The tests among them are built into compilers.
var integerFunctions = map[string]struct{ result, parameter expr.Type }{
	"abs": {expr.Int, expr.Int}, "labs": {expr.Long, expr.Long},
	"lrint": {expr.Long, expr.Double}, "lrintf": {expr.Long, expr.Float},
	"lround": {expr.Long, expr.Double}, "lroundf": {expr.Long, expr.Float},
	"isnan": {expr.Int, expr.Double}, "isinf_sign": {expr.Int, expr.Double}, "isfinite": {expr.Int, expr.Double},
}

func (t *translator) value(node cc.ExpressionNode) *expr.Expr {
	if t.err != nil {
		return expr.Const(0)
	}
	switch operator, left, right := csyntax.Binary(node); operator {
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
	switch n := csyntax.Unparen(node).(type) {
	case *cc.CastExpression:
		// That is how gcc's float.h writes its doubles.
		if number, ok := csyntax.Unparen(n.CastExpression).(*cc.PrimaryExpression); ok && number.Case == cc.PrimaryExpressionFloat {
			return &expr.Expr{Op: expr.Cast, Args: []*expr.Expr{{Op: expr.Literal, Name: csyntax.Source(number)}}, Type: t.castType(n)}
		}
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
		before := len(t.required)
		condition = t.condition(node)
		// Unsigned tests such as x - 1 < n may be meant to wrap around.
		if len(t.required) > before && strings.ContainsAny(csyntax.Source(node), "-*") {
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
		value := &expr.Expr{Op: expr.Index, Args: []*expr.Expr{index}, Type: expr.Long}
		return &expr.Expr{Op: expr.Cast, Args: []*expr.Expr{value}, Type: indexType}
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
	t.region.NoteType(literal.Name, literal.Type)
	// With the cast, the code still compiles if the macro gets another type.
	return &expr.Expr{Op: expr.Cast, Args: []*expr.Expr{literal}, Type: literal.Type}
}

func (t *translator) call(node cc.Node, function *cc.PrimaryExpression, args []cc.ExpressionNode) *expr.Expr {
	e := &expr.Expr{Op: expr.Call, Name: function.Token.SrcStr()}
	name := strings.TrimPrefix(e.Name, "__builtin_")
	var known []string
	var parameter expr.Type
	if len(args) < len(mathFunctions) {
		known = strings.Fields(mathFunctions[len(args)])
	}
	declared, _ := lookUp(function.LexicalScope(), function.Token).(*cc.Declarator)
	switch {
	case declared != nil && (t.unit.declarations[declared] == nil || t.unit.declarations[declared].function != nil):
		return t.refuse(node, "calls a function of the program's own; make it a macro, or move the call out of the region")
	case slices.Contains(known, name):
		e.Type, parameter = expr.Double, expr.Double
	case slices.Contains(known, strings.TrimSuffix(name, "f")):
		e.Type, parameter = expr.Float, expr.Float
	case len(args) == 1 && integerFunctions[name].result.Size > 0:
		e.Type, parameter = integerFunctions[name].result, integerFunctions[name].parameter
	default:
		return t.refuse(node, "calls what is not a pure function of math.h, or calls it through tgmath.h")
	}
	for _, arg := range args {
		e.Args = append(e.Args, t.value(arg))
	}
	if name == e.Name {
		parameters := strings.Join(slices.Repeat([]string{parameter.Name}, len(args)), ", ")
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
		t.region.NoteType("("+s.typedef+")0", s.element)
		typedef := fmt.Sprintf("typedef %s %s;", s.element.Name, s.typedef)
		t.surroundings.Declarations = appendNew(t.surroundings.Declarations, typedef)
	}
}
