package constraint

// This file is about variables that can be inactive, and then have no value. A comparison
// that needs such a value is neither true nor false, and the other side of && or || may still decide.

// Or returns the truth that one of two holds.
func Or(a, b *Expr) *Expr { return newExpr(or, a, b) }

// Holds returns the truth e, with undecided in place of an answer that hangs on an inactive variable.
// active has, for each variable, the truth that it is active, or nil if it always is.
// The result is false as well if the tree would be too large.
func (e *Expr) Holds(active []*Expr, undecided bool) (*Expr, bool) {
	result := e.holds(active, undecided)
	return result, result.size <= maxNodes
}

func (e *Expr) holds(active []*Expr, undecided bool) *Expr {
	hasValue := e.hasValue(active)
	if hasValue == nil {
		return e
	}
	otherwise := number(truth(undecided, undecided).Low)
	switch e.operator {
	case not:
		return newExpr(not, e.a.holds(active, !undecided))
	case and, or:
		return newExpr(e.operator, e.a.holds(active, undecided), e.b.holds(active, undecided))
	case choose:
		ifTrue := newExpr(choose, e.a.holds(active, false), e.b.holds(active, undecided), otherwise)
		return newExpr(choose, e.a.holds(active, true), ifTrue, e.c.holds(active, undecided))
	}
	return newExpr(choose, hasValue, e, otherwise)
}

// hasValue returns the truth that e needs no inactive variable, or nil if it never does.
func (e *Expr) hasValue(active []*Expr) *Expr {
	switch {
	case e == nil:
		return nil
	case e.operator == variable:
		return active[e.last]
	case e.operator != choose:
		return both(e.a.hasValue(active), e.b.hasValue(active))
	}
	b, c := e.b.hasValue(active), e.c.hasValue(active)
	if b == nil && c == nil {
		return e.a.hasValue(active)
	}
	return both(e.a.hasValue(active), newExpr(choose, e.a, both(number(1), b), both(number(1), c)))
}

// both takes nil for a truth that always holds.
func both(a, b *Expr) *Expr {
	switch {
	case a == nil || a == b:
		return b
	case b == nil:
		return a
	}
	return newExpr(and, a, b)
}
