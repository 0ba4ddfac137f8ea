package constraint

import "math"

// An Interval holds every value, other than NaN, that something can take.
type Interval struct{ Low, High float64 }

var anything = Interval{math.Inf(-1), math.Inf(1)}

// Possible is false only if the truth e holds nowhere in the box, which has an
// interval for each variable.
func (e *Expr) Possible(box []Interval) bool { return e.bound(box).High > 0 }

func (e *Expr) bound(box []Interval) Interval {
	switch e.operator {
	case literal:
		return Interval{e.value, e.value}
	case variable:
		return box[e.last]
	}
	a := e.a.bound(box)
	var b Interval
	if e.b != nil {
		b = e.b.bound(box)
	}
	switch e.operator {
	case choose:
		c := e.c.bound(box)
		if a.Low == 1 {
			return b
		} else if a.High == 0 {
			return c
		}
		return Interval{min(b.Low, c.Low), max(b.High, c.High)}
	case equal:
		return truth(a == b && a.Low == a.High, a.Low <= b.High && b.Low <= a.High)
	case abs:
		return Interval{max(0, a.Low, -a.High), max(-a.Low, a.High)}
	case position:
		return boundPosition(a, b.Low)
	case remainder:
		return boundRemainder(a, b)
	case divide:
		if b.Low <= 0 && b.High >= 0 {
			return anything
		}
	case power:
		if a.Low <= 0 && (a.Low < 0 || b.Low <= 0) {
			return anything
		}
	}
	return corners(e.operator, a, b)
}

func truth(always, ever bool) (t Interval) {
	if always {
		t.Low = 1
	}
	if ever {
		t.High = 1
	}
	return t
}

// corners bounds an operator that is monotonic in each operand.
func corners(operator operator, a, b Interval) Interval {
	w, x := apply(operator, a.Low, b.Low), apply(operator, a.Low, b.High)
	y, z := apply(operator, a.High, b.Low), apply(operator, a.High, b.High)
	if bound := (Interval{min(w, x, y, z), max(w, x, y, z)}); !math.IsNaN(bound.Low + bound.High) {
		return bound
	}
	return anything
}

func boundRemainder(a, b Interval) Interval {
	switch {
	case a.Low >= 0 && a.High < b.Low:
		return a
	case a.Low >= 0 && b.Low > 0 && b.Low == b.High && a.High-a.Low < b.Low:
		// Unless a passes a multiple of b, its remainder only grows.
		if low, high := math.Mod(a.Low, b.Low), math.Mod(a.High, b.Low); low <= high {
			return Interval{low, high}
		}
	case a.Low >= 0 && b.Low > 0 && a.Low == a.High && a.Low <= 1<<53:
		// While the quotient stays, the remainder only falls. That finds the
		// divisors of a in about √a steps.
		high := quotient(remainder, a.Low, b.Low)
		low := quotient(remainder, a.Low, b.High)
		isWhole := b.Low == math.Trunc(b.Low) && b.High == math.Trunc(b.High)
		if isWhole && (a.Low-high)/b.Low == (a.Low-low)/b.High {
			return Interval{low, high}
		}
	}
	return Interval{min(0, a.Low), max(0, a.High)}
}
