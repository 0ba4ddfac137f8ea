package csource

// This file finds the values of integers that the problem does not give.

import (
	"math"
	"strconv"
	"strings"

	"modernc.org/cc/v4"

	"github.com/attune/attune/evaluators/internal/csyntax"
	"github.com/attune/attune/evaluators/loopnest/internal/expr"
)

// maxHops bounds the way from a variable, through initializers and calls, to a number.
const maxHops = 32

// parseNumber reads a constant of C. Its value is set if it is an integer.
func parseNumber(text string) (value int64, t expr.Type, ok bool) {
	text = strings.ToLower(text)
	digits := strings.TrimRight(text, "ul")
	suffix := text[len(digits):]
	whole, err := strconv.ParseUint(digits, 0, 64)
	if err != nil {
		if strings.HasSuffix(text, "f") {
			t = expr.Float
		} else {
			t = expr.Double
		}
		_, err = strconv.ParseFloat(strings.TrimSuffix(text, "f"), 64)
		return 0, t, err == nil
	}
	isLong := strings.Contains(suffix, "l") || whole > math.MaxUint32
	isUnsigned := strings.Contains(suffix, "u") || whole > math.MaxInt64
	switch {
	case isLong && isUnsigned:
		t = expr.UnsignedLong
	case isUnsigned, !isLong && whole > math.MaxInt32 && digits[0] == '0':
		t = expr.Unsigned
	case isLong, whole > math.MaxInt32:
		t = expr.Long
	default:
		t = expr.Int
	}
	return int64(whole), t, true
}

// parseMacro reads the body of one that is a number, with any sign and parentheses.
func parseMacro(body string) (value int64, t expr.Type, ok bool) {
	match := number.FindStringSubmatch(body)
	if match == nil {
		return 0, t, false
	}
	value, t, ok = parseNumber(match[1])
	if strings.HasPrefix(strings.TrimLeft(body, " ("), "-") {
		return -value, t, ok && !t.IsUnsigned
	}
	return value, t, ok
}

// constant evaluates an integer expression. A variable that is never assigned has the value of its
// initializer, and a parameter that of the first call in the file that shows one.
func (u *unit) constant(node cc.ExpressionNode, hops int) (value int64, ok bool) {
	if hops > maxHops {
		return 0, false
	}
	if operator, left, right := csyntax.Binary(node); operator != "" && strings.Contains("+ - * / %", operator) {
		a, hasLeft := u.constant(left, hops+4)
		b, hasRight := u.constant(right, hops+4)
		return expr.New(operator, expr.Const(a), expr.Const(b)).Eval(nil), hasLeft && hasRight
	}
	if operator, operand := unary(node); operator == "-" {
		value, ok = u.constant(operand, hops+1)
		return -value, ok
	}
	primary, isPrimary := csyntax.Unparen(node).(*cc.PrimaryExpression)
	if !isPrimary {
		return 0, false
	}
	if primary.Case == cc.PrimaryExpressionInt {
		value, _, ok = parseNumber(primary.Token.SrcStr())
		return value, ok
	}
	if e, ok := lookUp(primary.LexicalScope(), primary.Token).(*cc.Enumerator); ok {
		return u.enumerator(e, hops+1)
	}
	switch d := u.declarationOf(primary); {
	case d == nil || u.mayChange(d):
		return 0, false
	case d.initializer != nil && d.initializer.AssignmentExpression != nil:
		return u.constant(d.initializer.AssignmentExpression, hops+1)
	case d.parameter > 0:
		return u.argument(d, hops+8)
	}
	return 0, false
}

// enumerator counts on from the last one before it that has a value.
func (u *unit) enumerator(wanted *cc.Enumerator, hops int) (value int64, ok bool) {
	each(u.ast.TranslationUnit, func(specifier *cc.EnumSpecifier) {
		var last cc.ExpressionNode
		since := int64(0)
		for list := specifier.EnumeratorList; list != nil; list = list.EnumeratorList {
			if list.Enumerator.ConstantExpression != nil {
				last, since = list.Enumerator.ConstantExpression, 0
			}
			if list.Enumerator == wanted && last == nil {
				value, ok = since, true
			} else if list.Enumerator == wanted {
				value, ok = u.constant(last, hops)
				value += since
			}
			since++
		}
	})
	return value, ok
}

func (u *unit) argument(d *declaration, hops int) (value int64, ok bool) {
	each(u.ast.TranslationUnit, func(node *cc.PostfixExpression) {
		function, args := call(node)
		if !ok && function != nil && function.Token.SrcStr() == d.function.Declarator.Name() && d.parameter <= len(args) {
			value, ok = u.constant(args[d.parameter-1], hops)
		}
	})
	return value, ok
}

func (u *unit) mayChange(d *declaration) bool {
	return u.isAssigned(d, u.scopeOf(d)) || u.isAddressTaken(d)
}

// scopeOf returns a node that has every use of a variable below it.
func (u *unit) scopeOf(d *declaration) cc.Node {
	if d.function != nil {
		return d.function
	}
	return u.ast.TranslationUnit
}

func (u *unit) isAssigned(d *declaration, root cc.Node) (found bool) {
	each(root, func(node cc.ExpressionNode) {
		_, target, _ := assignment(node)
		found = found || target != nil && u.declarationOf(target) == d
	})
	return found
}

func (u *unit) isAddressTaken(d *declaration) (found bool) {
	each(u.scopeOf(d), func(node *cc.UnaryExpression) {
		operator, operand := unary(node)
		found = found || operator == "&" && u.declarationOf(operand) == d
	})
	return found
}
