package space

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/attune/attune/core/space/internal/order"
)

// A Param is a choice among values. It has one of Values, Range, Real and Permutation. Whichever
// that is, its values have indices. The names of its fields are part of the store's format.
type Param struct {
	Name string
	// Level names the parameters that are decided together. Without one, a
	// parameter goes with those that it depends on.
	Level string
	// Values are put in order if all are numbers.
	Values []Value
	Range  *Range
	Real   *Real `cbor:",omitempty"`
	// Permutation lists the items whose orders are the values.
	Permutation []string `cbor:",omitempty"`
	// Log says that the numbers of a Range or a Real are as far apart as their ratio.
	Log bool `cbor:",omitempty"`
	// When, if set, is a condition over other parameters. A point in which it does not hold lacks this one.
	When string `cbor:",omitempty"`
}

// A Range is the integers from Min to Max, both included, by Step. A Step of 0
// stands for 1.
type Range struct{ Min, Max, Step int64 }

func (r Range) step() int64 { return cmp.Or(r.Step, 1) }

// Len returns the number of indices.
func (p Param) Len() int {
	switch {
	case p.Range != nil:
		return int((p.Range.Max-p.Range.Min)/p.Range.step()) + 1
	case p.Real != nil:
		return realSteps + 1
	case p.Permutation != nil:
		return order.Count(len(p.Permutation))
	}
	return len(p.Values)
}

// At returns a value by its index.
func (p Param) At(i int) Value {
	switch {
	case p.Range != nil:
		return Value{Int: p.Range.Min + int64(i)*p.Range.step()}
	case p.Real != nil:
		return RealValue(p.realAt(i))
	case p.Permutation != nil:
		var items []string
		for _, item := range p.Order(i) {
			items = append(items, p.Permutation[item])
		}
		return OrderValue(items...)
	}
	return p.Values[i]
}

// Index returns the index of a value, or -1. A real number has that of the nearest which has one.
func (p Param) Index(v Value) int {
	switch {
	case p.Range != nil:
		return p.Range.index(v)
	case p.Real != nil:
		return p.realIndex(v.Number())
	case p.Permutation != nil:
		return p.orderIndex(v.Items())
	}
	if i := slices.Index(p.Values, v); i >= 0 {
		return i
	}
	// A file may say 1 for 1.0, and a table has only text for true.
	return slices.IndexFunc(p.Values, func(own Value) bool {
		return own.Kind != v.Kind && (own.String() == v.String() || own.Number() == v.Number())
	})
}

func (r Range) index(v Value) int {
	if v.Kind == KindReal {
		v = NumberValue(v.Number())
	}
	if v.Name != "" || v.Int < r.Min || v.Int > r.Max || (v.Int-r.Min)%r.step() != 0 {
		return -1
	}
	return int((v.Int - r.Min) / r.step())
}

// Own returns a value as the parameter itself spells it. One that it does not have stays as it is.
func (p Param) Own(v Value) Value {
	i := p.Index(v)
	switch {
	case i < 0:
		return v
	case p.Real != nil:
		return RealValue(v.Number())
	}
	return p.At(i)
}

// Order returns a value of a permutation, with each item as its place in Permutation.
func (p Param) Order(i int) []int { return order.At(len(p.Permutation), i) }

// OrderIndex is the inverse of [Param.Order].
func (Param) OrderIndex(items []int) int { return order.Number(items) }

func (p Param) orderIndex(names []string) int {
	var items []int
	for _, name := range names {
		item := slices.Index(p.Permutation, name)
		if item < 0 || slices.Contains(items, item) {
			return -1
		}
		items = append(items, item)
	}
	if len(items) != len(p.Permutation) {
		return -1
	}
	return order.Number(items)
}

// Ordered reports whether all values are numbers, so that near indices hold
// near values.
func (p Param) Ordered() bool {
	return p.Permutation == nil && !slices.ContainsFunc(p.Values, func(v Value) bool { return math.IsNaN(v.Number()) })
}

// IsPlain reports whether the parameter is always active, and has only integers and names, on no scale.
func (p Param) IsPlain() bool {
	hasKind := slices.ContainsFunc(p.Values, func(v Value) bool { return v.Kind != KindPlain })
	return p.Real == nil && p.Permutation == nil && !p.Log && p.When == "" && !hasKind
}

func (p Param) isBool() bool {
	return len(p.Values) > 0 && !slices.ContainsFunc(p.Values, func(v Value) bool { return v.Kind != KindBool })
}

func (p Param) describeValues() string {
	switch {
	case p.Range != nil:
		return fmt.Sprintf("the integers from %d to %d by %d", p.Range.Min, p.Range.Max, p.Range.step())
	case p.Real != nil:
		return fmt.Sprintf("the numbers from %v to %v", p.Real.Min, p.Real.Max)
	case p.Permutation != nil:
		return "the orders of " + strings.Join(p.Permutation, ", ")
	}
	return fmt.Sprint(p.Values)
}
