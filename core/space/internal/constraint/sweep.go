package constraint

import "math"

// A Sweep evaluates an expression for many values of one variable at once. What
// does not depend on that variable is worked out once, and the rest in tight loops.
type Sweep struct {
	*Expr
	a, b, c *Sweep
	varies  bool
	results []float64
	// filled is how many of the results are equal, if it does not vary.
	filled int
}

// Sweep prepares for the variable v. The result is for one goroutine.
func (e *Expr) Sweep(v int) *Sweep {
	if e == nil {
		return nil
	}
	s := &Sweep{Expr: e, a: e.a.Sweep(v), b: e.b.Sweep(v), c: e.c.Sweep(v)}
	s.varies = e.operator == variable && e.last == v || s.a.Varies() || s.b.Varies() || s.c.Varies()
	return s
}

// Varies reports whether the expression names the variable.
func (s *Sweep) Varies() bool { return s != nil && s.varies }

// Over returns the results for a column of the variable's values, given the
// values of the others. They hold until the next call.
func (s *Sweep) Over(column, values []float64) []float64 {
	if s.varies && s.operator == variable {
		return column
	}
	if cap(s.results) < len(column) {
		s.results = make([]float64, len(column))
	}
	out := s.results[:len(column)]
	if !s.varies {
		// Most constants, and many parts, are as they were the last time.
		if x := s.Eval(values); x != out[0] || s.filled < len(out) {
			for i := range out {
				out[i] = x
			}
			s.filled = len(out)
		}
		return out
	}
	a := s.a.Over(column, values)[:len(out)]
	b := a
	if s.b != nil {
		b = s.b.Over(column, values)[:len(out)]
	}
	switch s.operator {
	case add:
		for i := range out {
			out[i] = a[i] + b[i]
		}
	case multiply:
		for i := range out {
			out[i] = a[i] * b[i]
		}
	case atMost:
		for i := range out {
			out[i] = 0
			if a[i] <= b[i] {
				out[i] = 1
			} else if !(a[i] > b[i]) {
				out[i] = math.NaN()
			}
		}
	case choose:
		for i, c := range s.c.Over(column, values) {
			out[i] = a[i]
			switch a[i] {
			case 1:
				out[i] = b[i]
			case 0:
				out[i] = c
			}
		}
	default:
		for i := range out {
			out[i] = apply(s.operator, a[i], b[i])
		}
	}
	return out
}

// Equal reports whether two expressions are written alike.
func (e *Expr) Equal(other *Expr) bool {
	if e == nil || other == nil {
		return e == other
	}
	isSameNode := e.operator == other.operator && e.value == other.value && e.last == other.last
	return isSameNode && e.a.Equal(other.a) && e.b.Equal(other.b) && e.c.Equal(other.c)
}
