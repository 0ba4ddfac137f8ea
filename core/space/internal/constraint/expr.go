// Package constraint turns the text of a constraint into a tree that can be
// evaluated at a point, and bounded over a box of points. expr parses the text;
// its own machine is some twenty times slower and knows nothing of boxes.
package constraint

import (
	"math"
	"slices"
)

type operator uint8

const (
	literal operator = iota
	variable
	abs
	floor
	ceil
	round
	add
	subtract
	multiply
	divide
	remainder
	power
	least
	greatest
	position
	less
	atMost
	equal
	not
	and
	or
	choose
)

// An Expr is a number or a truth, which is 1 or 0. A division by zero gives
// NaN, and so does everything whose value hangs on one.
type Expr struct {
	operator operator
	a, b, c  *Expr
	value    float64
	// last is the highest variable within, or -1. A variable's is itself.
	last int
	// size counts the nodes below, as often as an evaluation may meet them.
	size float64
}

func newExpr(operator operator, operands ...*Expr) *Expr {
	e := &Expr{operator: operator, last: -1}
	for i, operand := range operands {
		*[]**Expr{&e.a, &e.b, &e.c}[i] = operand
		e.last = max(e.last, operand.last)
		e.size += operand.size + 1
	}
	return e
}

func number(value float64) *Expr { return &Expr{operator: literal, value: value, last: -1} }

func variableAt(v int) *Expr { return &Expr{operator: variable, last: v} }

// Pin returns the constraint that a variable has one value.
func Pin(v int, value float64) *Expr {
	return newExpr(equal, variableAt(v), number(value))
}

// walk visits e and, where visit returns true, what is below.
func (e *Expr) walk(visit func(*Expr) bool) {
	if e != nil && visit(e) {
		e.a.walk(visit)
		e.b.walk(visit)
		e.c.walk(visit)
	}
}

// Variables returns those that e names, in order.
func (e *Expr) Variables() (variables []int) {
	e.walk(func(e *Expr) bool {
		if e.operator == variable {
			variables = append(variables, e.last)
		}
		return true
	})
	slices.Sort(variables)
	return slices.Compact(variables)
}

// ZeroDivisors returns, for each division in e, the constraint that it is by zero.
func (e *Expr) ZeroDivisors() (zeros []*Expr) {
	e.walk(func(e *Expr) bool {
		if e.operator == divide || e.operator == remainder {
			zeros = append(zeros, newExpr(equal, e.b, number(0)))
		}
		return true
	})
	return zeros
}

// Known returns the largest parts of e that the variables up to last decide.
// Two assignments of those variables that agree on these parts cannot be told
// apart by e, whatever follows.
func (e *Expr) Known(last int) (parts []*Expr) {
	e.walk(func(e *Expr) bool {
		if e.last >= 0 && e.last <= last {
			parts = append(parts, e)
		}
		return e.last > last
	})
	return parts
}

// Eval returns the value of e, given that of each variable.
func (e *Expr) Eval(values []float64) float64 {
	switch e.operator {
	case literal:
		return e.value
	case variable:
		return values[e.last]
	}
	a := e.a.Eval(values)
	switch {
	case e.b == nil:
		return apply(e.operator, a, 0)
	case e.operator != choose:
		return apply(e.operator, a, e.b.Eval(values))
	case a == 1:
		return e.b.Eval(values)
	case a == 0:
		return e.c.Eval(values)
	}
	return a
}

func apply(operator operator, a, b float64) float64 {
	switch operator {
	case add:
		return a + b
	case subtract:
		return a - b
	case multiply:
		return a * b
	case divide, remainder:
		return quotient(operator, a, b)
	case power:
		if a == 0 && b < 0 {
			return math.NaN()
		}
		return math.Pow(a, b)
	case least:
		return min(a, b)
	case greatest:
		return max(a, b)
	case position:
		place, _ := positionIn(a, b)
		return float64(place)
	case abs:
		return math.Abs(a)
	case floor:
		return math.Floor(a)
	case ceil:
		return math.Ceil(a)
	case round:
		return math.Round(a)
	case not:
		return 1 - a
	}
	return decide(operator, a, b)
}

func quotient(operator operator, a, b float64) float64 {
	switch {
	case b == 0:
		return math.NaN()
	case operator == divide:
		return a / b
	case a == float64(int32(a)) && b == float64(int32(b)): // math.Mod is ten times slower.
		return float64(int32(a) % int32(b))
	}
	return math.Mod(a, b)
}

// decide lets either side of && and || guard the other.
func decide(operator operator, a, b float64) float64 {
	switch {
	case operator == and && (a == 0 || b == 0):
		return 0
	case operator == or && (a == 1 || b == 1):
		return 1
	case math.IsNaN(a) || math.IsNaN(b):
		return math.NaN()
	case operator == and, operator == less && a < b, operator == atMost && a <= b, operator == equal && a == b:
		return 1
	}
	return 0
}
