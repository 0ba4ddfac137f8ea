// Package nest reads an affine loop nest from C, and finds its dependences.
package nest

import "slices"

// A Nest is a function that holds perfectly nested loops around one assignment.
// Each loop counts from 0: its lower bound is a part of the subscripts.
type Nest struct {
	Name string
	// Real is "double" or "float".
	Real   string
	Params []*Array
	Loops  []Loop
	// Where bounds depend on outer loops, Loops are the box around the iterations,
	// and the assignment runs only where no guard is negative.
	Guards []Guard
	// The assignment is Write Operator Value, where Operator is "=", "+=" or "-=".
	Write    *Ref
	Operator string
	Value    *Expr
	// Reads are the references within Value.
	Reads []*Ref
}

// An Array is a parameter of the function. A scalar has no dimensions.
type Array struct {
	Name string
	Dims []int
}

// Len returns the number of elements.
func (a *Array) Len() int {
	n := 1
	for _, dim := range a.Dims {
		n *= dim
	}
	return n
}

// A Loop runs Count times.
type Loop struct {
	Name  string
	Count int
}

// An Affine is Constant plus each loop's counter times its coefficient.
type Affine struct {
	Coefficients []int
	Constant     int
}

func (a Affine) plus(factor int, b Affine) Affine {
	sum := Affine{slices.Clone(a.Coefficients), a.Constant + factor*b.Constant}
	for loop, c := range b.Coefficients {
		sum.Coefficients[loop] += factor * c
	}
	return sum
}

// Has reports whether a changes with a loop.
func (a Affine) Has(loop int) bool { return a.Coefficients[loop] != 0 }

func (a Affine) isConstant() bool {
	return !slices.ContainsFunc(a.Coefficients, func(c int) bool { return c != 0 })
}

// A Ref is an element of an array. Its Affine is the element's place in memory.
type Ref struct {
	Array      *Array
	Subscripts []Affine
	Affine
}

// An Expr is an operator on one or two operands, a reference, or the Text of a
// number or a scalar.
type Expr struct {
	Operator    string
	Left, Right *Expr
	Ref         *Ref
	Text        string
}

func (e *Expr) operations() int {
	if e == nil || e.Operator == "" {
		return 0
	}
	return 1 + e.Left.operations() + e.Right.operations()
}

// Operations counts the arithmetic of one assignment.
func (n *Nest) Operations() int { return n.Value.operations() + len(n.Operator) - len("=") }

// OwnOperations leaves out what neighbouring assignments can share: arithmetic on
// values that some loop does not change.
func (n *Nest) OwnOperations() int {
	own := len(n.Operator) - len("=")
	var loopsOf func(e *Expr) int
	loopsOf = func(e *Expr) (set int) {
		if e == nil {
			return 0
		}
		for loop := range n.Loops {
			if e.Ref != nil && e.Ref.Has(loop) {
				set |= 1 << loop
			}
		}
		set |= loopsOf(e.Left) | loopsOf(e.Right)
		if e.Left != nil && set == 1<<len(n.Loops)-1 {
			own++
		}
		return set
	}
	loopsOf(n.Value)
	return own
}

// ElementSize is in bytes.
func (n *Nest) ElementSize() int { return map[string]int{"double": 8, "float": 4}[n.Real] }

// Refs returns the written reference, then the others.
func (n *Nest) Refs() []*Ref { return append([]*Ref{n.Write}, n.Reads...) }

// IsSum reports whether the nest only adds to its array, so that its terms may
// come in any order, up to rounding.
func (n *Nest) IsSum() bool {
	return n.Operator != "=" && !slices.ContainsFunc(n.Reads, func(r *Ref) bool { return r.Array == n.Write.Array })
}
