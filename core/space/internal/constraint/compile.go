package constraint

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"

	"github.com/expr-lang/expr/ast"
	"github.com/expr-lang/expr/parser"
)

const (
	// maxLength bounds the text of a constraint, and so its nesting.
	maxLength = 2000
	maxNodes  = 10 * maxLength
)

// A Scope is what constraints may name.
type Scope struct {
	Variables []Variable
	Constants map[string]float64
	// Suggest returns the end of a message about an unknown name.
	Suggest func(unknown string, valid []string) string
}

// A Variable takes numbers or, if it has Words, the numbers that stand for them.
type Variable struct {
	Name  string
	Words map[string]float64
	// IsTruth says that its words are true and false, which stand for 1 and 0.
	IsTruth bool
	// Items is set for a permutation. OrderNumber then returns the value of a text that joins them, or -1.
	Items       []string
	OrderNumber func(text string) int
}

var (
	functions = map[string]operator{
		"abs": abs, "ceil": ceil, "floor": floor, "round": round, "min": least, "max": greatest,
	}
	arithmetic = map[string]operator{
		"+": add, "-": subtract, "*": multiply, "/": divide, "%": remainder, "**": power, "^": power,
	}
	logical = map[string]operator{"&&": and, "and": and, "||": or, "or": or}
	quoted  = regexp.MustCompile(`"[^"]*"|'[^']*'`)
	comment = regexp.MustCompile(`//|/\*`)
)

// Compile reads a constraint. An error says how to fix it.
func (s *Scope) Compile(text string) (*Expr, error) {
	if len(text) > maxLength {
		return nil, fmt.Errorf("is longer than the limit of %d characters; split it", maxLength)
	}
	// expr would take Python's integer division for the start of a comment.
	if comment.MatchString(quoted.ReplaceAllString(text, "")) {
		return nil, errors.New("has // or /*; for a division that rounds down, write floor(a / b)")
	}
	tree, err := parser.Parse(text)
	if err != nil {
		return nil, fmt.Errorf("cannot be read; write a comparison such as a * b <= 16, or a == 1\n%w", err)
	}
	c := compiler{Scope: s}
	return c.truth(tree.Node), c.err
}

// A compiler keeps its first error, and carries on with zeros.
type compiler struct {
	*Scope
	err   error
	nodes int
}

func (c *compiler) fail(format string, args ...any) *Expr {
	if c.err == nil {
		c.err = fmt.Errorf(format, args...)
	}
	return number(0)
}

// countNode bounds the tree. Chained comparisons and lists copy an operand, so the
// tree can double with each level of nesting.
func (c *compiler) countNode() {
	c.nodes++
	if c.nodes > maxNodes {
		c.fail("is too deeply nested; split it")
	}
}

func (c *compiler) truth(node ast.Node) *Expr {
	c.countNode()
	if c.err != nil {
		return number(0)
	}
	switch n := node.(type) {
	case *ast.BoolNode:
		return number(truth(n.Value, n.Value).Low)
	case *ast.IdentifierNode:
		if i := c.variable(n); i >= 0 && c.Variables[i].IsTruth {
			return variableAt(i)
		}
	case *ast.ConditionalNode:
		return newExpr(choose, c.truth(n.Cond), c.truth(n.Exp1), c.truth(n.Exp2))
	case *ast.UnaryNode:
		if n.Operator == "!" || n.Operator == "not" {
			return newExpr(not, c.truth(n.Node))
		}
	case *ast.BinaryNode:
		switch n.Operator {
		case "&&", "and", "||", "or":
			return newExpr(logical[n.Operator], c.truth(n.Left), c.truth(n.Right))
		case "<":
			return newExpr(less, c.number(n.Left), c.number(n.Right))
		case "<=":
			return newExpr(atMost, c.number(n.Left), c.number(n.Right))
		case ">":
			return newExpr(less, c.number(n.Right), c.number(n.Left))
		case ">=":
			return newExpr(atMost, c.number(n.Right), c.number(n.Left))
		case "==":
			return c.equal(n.Left, n.Right)
		case "!=":
			return newExpr(not, c.equal(n.Left, n.Right))
		case "in":
			return c.member(n.Left, n.Right)
		}
	}
	c.number(node)
	return c.fail("needs true or false where it has %s; compare it, as in %[1]s != 0", node)
}

func (c *compiler) equal(left, right ast.Node) *Expr {
	if e := cmp.Or(c.equalOrders(left, right), c.equalOrders(right, left)); e != nil {
		return e
	}
	if isTruth(left) || isTruth(right) {
		return newExpr(equal, c.truth(left), c.truth(right))
	}
	return newExpr(equal, c.operand(left, right), c.operand(right, left))
}

func isTruth(node ast.Node) bool {
	switch n := node.(type) {
	case *ast.BoolNode:
		return true
	case *ast.UnaryNode:
		return n.Operator == "!" || n.Operator == "not"
	case *ast.BinaryNode:
		_, isArithmetic := arithmetic[n.Operator]
		return !isArithmetic
	}
	return false
}

// operand compiles one side of ==, where words may stand.
func (c *compiler) operand(node, other ast.Node) *Expr {
	if i := c.variable(node); i >= 0 {
		return variableAt(i)
	}
	word, ok := node.(*ast.StringNode)
	if !ok {
		return c.number(node)
	}
	i := c.variable(other)
	if i < 0 || c.Variables[i].Words == nil {
		c.number(other)
		return c.fail("compares %s, which is a number, with the text %s; drop the quotes", other, node)
	}
	words := c.Variables[i].Words
	if value, ok := words[word.Value]; ok {
		return number(value)
	}
	suggestion := c.Suggest(word.Value, slices.Collect(maps.Keys(words)))
	return c.fail("compares %s with %s, which is not among its values%s", other, node, suggestion)
}

func (c *compiler) member(item, set ast.Node) *Expr {
	if span, ok := set.(*ast.BinaryNode); ok && span.Operator == ".." {
		notBelow := newExpr(atMost, c.number(span.Left), c.number(item))
		notAbove := newExpr(atMost, c.number(item), c.number(span.Right))
		return newExpr(and, notBelow, notAbove)
	}
	list, ok := set.(*ast.ArrayNode)
	if !ok {
		return c.fail("needs a list after in, as in: x in [1, 2, 4]")
	}
	found := number(0)
	for _, element := range list.Nodes {
		found = newExpr(or, found, c.equal(item, element))
	}
	return found
}

func (c *compiler) variable(node ast.Node) int {
	name, ok := node.(*ast.IdentifierNode)
	return slices.IndexFunc(c.Variables, func(v Variable) bool { return ok && v.Name == name.Value })
}

func (c *compiler) number(node ast.Node) *Expr {
	c.countNode()
	if c.err != nil {
		return number(0)
	}
	switch n := node.(type) {
	case *ast.IntegerNode:
		return number(float64(n.Value))
	case *ast.FloatNode:
		return number(n.Value)
	case *ast.IdentifierNode:
		return c.name(n)
	case *ast.ConditionalNode:
		return newExpr(choose, c.truth(n.Cond), c.number(n.Exp1), c.number(n.Exp2))
	case *ast.BuiltinNode:
		return c.call(n.Name, n.Arguments)
	case *ast.CallNode:
		return c.call(n.Callee.String(), n.Arguments)
	case *ast.UnaryNode:
		if operator, ok := arithmetic[n.Operator]; ok {
			return newExpr(operator, number(0), c.number(n.Node))
		}
	case *ast.BinaryNode:
		if operator, ok := arithmetic[n.Operator]; ok {
			return newExpr(operator, c.number(n.Left), c.number(n.Right))
		}
	}
	if isTruth(node) {
		return c.fail("needs a number where it has %s; write (%[1]s ? 1 : 0)", node)
	}
	return c.fail("needs a number where it has %s", node)
}

func (c *compiler) name(n *ast.IdentifierNode) *Expr {
	switch i := c.variable(n); {
	case i < 0:
	case c.Variables[i].IsTruth:
		return c.fail("takes %s for a number, but it is true or false; write (%[1]s ? 1 : 0)", n.Value)
	case c.Variables[i].Items != nil:
		return c.fail(`takes the permutation %s for a number; write %[1]s[0] == "ITEM", or position(%[1]s, "ITEM")`, n.Value)
	case c.Variables[i].Words != nil:
		return c.fail("takes %s for a number, but it has names as values; use ==, != or in", n.Value)
	default:
		return variableAt(i)
	}
	if value, ok := c.Constants[n.Value]; ok {
		return number(value)
	}
	valid := slices.Collect(maps.Keys(c.Constants))
	for _, v := range c.Variables {
		if _, ok := v.Words[n.Value]; ok {
			return c.fail("names %s, which is a value of %s; put it in quotes", n.Value, v.Name)
		}
		valid = append(valid, v.Name)
	}
	return c.fail("names %s, which is no parameter or constant%s", n.Value, c.Suggest(n.Value, valid))
}

func (c *compiler) call(name string, arguments []ast.Node) *Expr {
	if name == "position" && len(arguments) == 2 {
		return c.position(arguments[0], arguments[1])
	}
	operator, ok := functions[name]
	variadic := operator == least || operator == greatest
	switch {
	case !ok:
		return c.fail("calls %s, which is no function%s", name, c.Suggest(name, slices.Collect(maps.Keys(functions))))
	case !variadic && len(arguments) == 1:
		return newExpr(operator, c.number(arguments[0]))
	case !variadic || len(arguments) < 2:
		return c.fail("gives %s %d arguments; min and max take two or more, and the others one", name, len(arguments))
	}
	e := c.number(arguments[0])
	for _, argument := range arguments[1:] {
		e = newExpr(operator, e, c.number(argument))
	}
	return e
}
