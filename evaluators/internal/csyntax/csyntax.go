// Package csyntax takes apart the trees of modernc.org/cc, for the evaluators that read C with it.
package csyntax

import (
	"regexp"
	"strings"

	"modernc.org/cc/v4"
)

// trace is the place in the parser's own source that ends some of its errors.
var trace = regexp.MustCompile(` \(\w+\.go:.*`)

// FirstMessage returns that of the first fault in one of the parser's errors.
func FirstMessage(err error) string {
	first, _, _ := strings.Cut(err.Error(), "\n")
	return trace.ReplaceAllString(first, "")
}

// Source returns a node's text on one line.
func Source(node cc.Node) string { return strings.Join(strings.Fields(cc.NodeSource(node)), " ") }

// Unparen returns an expression without its parentheses.
func Unparen(node cc.ExpressionNode) cc.ExpressionNode {
	switch n := node.(type) {
	case *cc.ExpressionList:
		if n.ExpressionList == nil {
			return Unparen(n.AssignmentExpression)
		}
	case *cc.ConstantExpression:
		return Unparen(n.ConditionalExpression)
	case *cc.PrimaryExpression:
		if n.Case == cc.PrimaryExpressionExpr {
			return Unparen(n.ExpressionList)
		}
	}
	return node
}

// Binary takes an operation on two values apart. For any other expression the operator is "".
func Binary(node cc.ExpressionNode) (operator string, left, right cc.ExpressionNode) {
	switch n := Unparen(node).(type) {
	case *cc.MultiplicativeExpression:
		return n.Token.SrcStr(), n.MultiplicativeExpression, n.CastExpression
	case *cc.AdditiveExpression:
		return n.Token.SrcStr(), n.AdditiveExpression, n.MultiplicativeExpression
	case *cc.ShiftExpression:
		return n.Token.SrcStr(), n.ShiftExpression, n.AdditiveExpression
	case *cc.RelationalExpression:
		return n.Token.SrcStr(), n.RelationalExpression, n.ShiftExpression
	case *cc.EqualityExpression:
		return n.Token.SrcStr(), n.EqualityExpression, n.RelationalExpression
	case *cc.AndExpression:
		return "&", n.AndExpression, n.EqualityExpression
	case *cc.ExclusiveOrExpression:
		return "^", n.ExclusiveOrExpression, n.AndExpression
	case *cc.InclusiveOrExpression:
		return "|", n.InclusiveOrExpression, n.ExclusiveOrExpression
	case *cc.LogicalAndExpression:
		return "&&", n.LogicalAndExpression, n.InclusiveOrExpression
	case *cc.LogicalOrExpression:
		return "||", n.LogicalOrExpression, n.LogicalAndExpression
	}
	return "", nil, nil
}
