package expr

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

// A Linear is a constant plus multiples of some atoms. An atom is the text of a symbol, or of
// anything else that is not linear.
type Linear struct {
	Factors  map[string]int64
	Constant int64
}

// Atom returns one of a text, which must bind as tightly as a product does.
func Atom(text string) Linear { return Linear{Factors: map[string]int64{text: 1}} }

// Plus returns l + factor·other.
func (l Linear) Plus(factor int64, other Linear) Linear {
	sum := Linear{map[string]int64{}, l.Constant + factor*other.Constant}
	maps.Copy(sum.Factors, l.Factors)
	for atom, f := range other.Factors {
		sum.Factors[atom] += factor * f
	}
	maps.DeleteFunc(sum.Factors, func(_ string, f int64) bool { return f == 0 })
	return sum
}

// IsConstant reports whether it has no atom.
func (l Linear) IsConstant() bool { return len(l.Factors) == 0 }

// String has the positive multiples first. C and isl both read it.
func (l Linear) String() string {
	var positive, negative []string
	add := func(factor int64, text string) {
		if factor > 0 {
			positive = append(positive, text)
		} else {
			negative = append(negative, text)
		}
	}
	for _, atom := range slices.Sorted(maps.Keys(l.Factors)) {
		factor := l.Factors[atom]
		if size := max(factor, -factor); size != 1 {
			atom = fmt.Sprintf("%d * %s", size, atom)
		}
		add(factor, atom)
	}
	if l.Constant != 0 {
		add(l.Constant, fmt.Sprint(max(l.Constant, -l.Constant)))
	}
	switch {
	case positive == nil && negative == nil:
		return "0"
	case positive == nil:
		return "-" + strings.Join(negative, " - ")
	}
	return strings.Join(append([]string{strings.Join(positive, " + ")}, negative...), " - ")
}

// linearize takes an index apart. The function gets each part that is not linear, symbols included.
func (e *Expr) linearize(atom func(*Expr) Linear) Linear {
	switch e.Op {
	case Number:
		return Linear{Constant: e.Int}
	case Negate:
		return Linear{}.Plus(-1, e.Args[0].linearize(atom))
	case "+":
		return e.Args[0].linearize(atom).Plus(1, e.Args[1].linearize(atom))
	case "-":
		return e.Args[0].linearize(atom).Plus(-1, e.Args[1].linearize(atom))
	case "*":
		a := e.Args[0].linearize(atom)
		b := e.Args[1].linearize(atom)
		if a.IsConstant() {
			return Linear{}.Plus(a.Constant, b)
		} else if b.IsConstant() {
			return Linear{}.Plus(b.Constant, a)
		}
	}
	return atom(e)
}

// IsLinear reports whether an index has no atoms but symbols.
func (e *Expr) IsLinear() bool {
	isLinear := true
	e.linearize(func(atom *Expr) Linear {
		isLinear = isLinear && atom.Op == Symbol
		return Atom(atom.Name)
	})
	return isLinear
}

// Expr turns a linear form of symbols back into an index.
func (l Linear) Expr() *Expr {
	sum := Const(l.Constant)
	for _, symbol := range slices.Sorted(maps.Keys(l.Factors)) {
		sum = New("+", sum, New("*", Const(l.Factors[symbol]), Named(symbol)))
	}
	return sum
}
