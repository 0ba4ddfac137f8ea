// Package expr holds the expressions of a loop nest: the values that it computes, and the
// integer expressions of its bounds, conditions and subscripts, which are called indices.
package expr

import (
	"slices"
	"strconv"
)

// An Expr is a tree that is never changed.
type Expr struct {
	// Op is a binary operator of C, "!", "~", or one of the constants below.
	Op   string
	Args []*Expr
	// Name is that of a [Symbol], of the variable in a [Load] or of the function in a [Call].
	// It is the text of a [Literal].
	Name string
	// Int is the value of a [Number].
	Int int64
	// Type is set in values, and not in indices.
	Type Type
}

// These occur in indices.
const (
	Number = "number"
	// Symbol is a loop's counter, or a parameter.
	Symbol   = "symbol"
	Min      = "min"
	Max      = "max"
	FloorDiv = "floor"
)

// These occur in values. Negate and Select occur in indices too.
const (
	Literal = "literal"
	// Load has a subscript for each dimension of its variable.
	Load = "load"
	Call = "call"
	Cast = "cast"
	// Index uses an index as a value.
	Index  = "index"
	Negate = "negate"
	Select = "?:"
)

// New returns an operation on indices.
func New(op string, args ...*Expr) *Expr { return &Expr{Op: op, Args: args} }

// Const returns a [Number].
func Const(value int64) *Expr { return &Expr{Op: Number, Int: value} }

// Named returns a [Symbol].
func Named(name string) *Expr { return &Expr{Op: Symbol, Name: name} }

// CounterName names the counter of a statement's loop, where the outermost has the depth 0.
func CounterName(depth int) string { return "i" + strconv.Itoa(depth) }

// Counter returns the symbol of that name.
func Counter(depth int) *Expr { return Named(CounterName(depth)) }

// All returns the conjunction of some conditions.
func All(conditions ...*Expr) *Expr {
	if len(conditions) == 0 {
		return New("==", Const(0), Const(0))
	}
	all := conditions[0]
	for _, condition := range conditions[1:] {
		all = New("&&", all, condition)
	}
	return all
}

// Conjuncts is the reverse of [All].
func (e *Expr) Conjuncts() []*Expr {
	if e.Op != "&&" {
		return []*Expr{e}
	}
	return append(e.Args[0].Conjuncts(), e.Args[1].Conjuncts()...)
}

// Contains reports whether any node passes a test.
func (e *Expr) Contains(test func(*Expr) bool) bool {
	return test(e) || slices.ContainsFunc(e.Args, func(arg *Expr) bool { return arg.Contains(test) })
}

// Uses reports whether a symbol occurs.
func (e *Expr) Uses(symbol string) bool {
	return e.Contains(func(node *Expr) bool { return node.Op == Symbol && node.Name == symbol })
}

// Size counts the nodes.
func (e *Expr) Size() int {
	size := 1
	for _, arg := range e.Args {
		size += arg.Size()
	}
	return size
}

// Equal reports whether two trees are alike.
func (e *Expr) Equal(other *Expr) bool {
	isAlike := e.Op == other.Op && e.Name == other.Name && e.Int == other.Int && e.Type == other.Type
	return isAlike && slices.EqualFunc(e.Args, other.Args, (*Expr).Equal)
}

// Rewrite returns a copy in which each node, from the leaves up, has gone through a function.
func (e *Expr) Rewrite(change func(*Expr) *Expr) *Expr {
	node := *e
	node.Args = nil
	for _, arg := range e.Args {
		node.Args = append(node.Args, arg.Rewrite(change))
	}
	return change(&node)
}

// Substitute replaces some symbols.
func (e *Expr) Substitute(values map[string]*Expr) *Expr {
	return e.Rewrite(func(node *Expr) *Expr {
		if value, ok := values[node.Name]; ok && node.Op == Symbol {
			return value
		}
		return node
	})
}

// A Term is an operand of a sum.
type Term struct {
	*Expr
	IsNegative bool
}

// Terms takes apart the additions and subtractions that are done in a value's own type.
func (e *Expr) Terms() []Term {
	if e.Op != "+" && e.Op != "-" {
		return []Term{{Expr: e}}
	}
	var terms []Term
	for side, arg := range e.Args {
		parts := []Term{{Expr: arg}}
		if arg.Type == e.Type {
			parts = arg.Terms()
		}
		for _, part := range parts {
			part.IsNegative = part.IsNegative != (side == 1 && e.Op == "-")
			terms = append(terms, part)
		}
	}
	return terms
}

// Factors does the same for multiplications.
func (e *Expr) Factors() []*Expr {
	if e.Op != "*" {
		return []*Expr{e}
	}
	var factors []*Expr
	for _, arg := range e.Args {
		if arg.Type == e.Type {
			factors = append(factors, arg.Factors()...)
		} else {
			factors = append(factors, arg)
		}
	}
	return factors
}
