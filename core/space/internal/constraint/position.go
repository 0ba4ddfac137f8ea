package constraint

import (
	"slices"

	"github.com/expr-lang/expr/ast"

	"github.com/attune/attune/core/space/internal/order"
)

// This file is about permutations. The value of such a variable is the number of an order. The operator
// position takes that, and a literal that says which item is meant, and of how many.

func itemCode(item, items int) *Expr { return number(float64(items*order.MaxItems + item)) }

func positionIn(orderNumber, code float64) (position int, items []int) {
	items = order.At(int(code)/order.MaxItems, int(orderNumber))
	return slices.Index(items, int(code)%order.MaxItems), items
}

// boundPosition uses that all orders between two begin as those both do.
func boundPosition(numbers Interval, code float64) Interval {
	position, first := positionIn(numbers.Low, code)
	_, last := positionIn(numbers.High, code)
	for shared := range position + 1 {
		if first[shared] != last[shared] {
			return Interval{float64(shared), float64(len(first) - 1)}
		}
	}
	return Interval{float64(position), float64(position)}
}

// position compiles position(order, "i").
func (c *compiler) position(permutation, item ast.Node) *Expr {
	i := c.variable(permutation)
	if i < 0 || c.Variables[i].Items == nil {
		return c.fail("takes %s for a permutation, which it is not", permutation)
	}
	items := c.Variables[i].Items
	name := item.String()
	if text, ok := item.(*ast.StringNode); ok {
		name = text.Value
	}
	if !slices.Contains(items, name) {
		return c.fail("looks for %s in %s, which has no such item%s", item, permutation, c.Suggest(name, items))
	}
	return newExpr(position, variableAt(i), itemCode(slices.Index(items, name), len(items)))
}

// equalOrders compiles order[0] == "i" and order == "i,j,k". It returns nil if left is no such thing.
func (c *compiler) equalOrders(left, right ast.Node) *Expr {
	if member, ok := left.(*ast.MemberNode); ok {
		found := c.position(member.Node, right)
		place := c.number(member.Property)
		if c.err != nil {
			return found
		}
		count := number(float64(len(c.Variables[c.variable(member.Node)].Items)))
		// A place below 0 counts from the end.
		return newExpr(equal, found, newExpr(choose, newExpr(less, place, number(0)), newExpr(add, place, count), place))
	}
	i := c.variable(left)
	if i < 0 || c.Variables[i].Items == nil {
		return nil
	}
	if other := c.variable(right); other >= 0 && slices.Equal(c.Variables[i].Items, c.Variables[other].Items) {
		return newExpr(equal, variableAt(i), variableAt(other))
	}
	if text, ok := right.(*ast.StringNode); ok && c.Variables[i].OrderNumber(text.Value) >= 0 {
		return Pin(i, float64(c.Variables[i].OrderNumber(text.Value)))
	}
	return c.fail(`compares %s with %s, which is none of its orders; join all its items by commas, as in "i,j,k"`,
		left, right)
}
