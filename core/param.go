package core

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/attune/attune/core/internal/constraint"
	"github.com/attune/attune/core/internal/solver"
	"github.com/attune/attune/core/usage"
)

const (
	maxParams = 1000
	// maxInteger is as far as the doubles that constraints use hold every integer.
	maxInteger = 1 << 53
)

// A Param is a choice among values: those listed, or those of a range.
type Param struct {
	Name string
	// Level names the parameters that are decided together. Without one, a
	// parameter goes with those that it depends on.
	Level string
	// Values are put in order if all are numbers.
	Values []Value
	Range  *Range
}

// A Range is the integers from Min to Max, both included, by Step. A Step of 0
// stands for 1.
type Range struct{ Min, Max, Step int64 }

func (r Range) step() int64 { return cmp.Or(r.Step, 1) }

// Len returns the number of values.
func (p Param) Len() int {
	if p.Range == nil {
		return len(p.Values)
	}
	return int((p.Range.Max-p.Range.Min)/p.Range.step()) + 1
}

// At returns a value by its index.
func (p Param) At(i int) Value {
	if p.Range == nil {
		return p.Values[i]
	}
	return Value{Int: p.Range.Min + int64(i)*p.Range.step()}
}

// Index returns the index of a value, or -1.
func (p Param) Index(v Value) int {
	switch r := p.Range; {
	case r == nil:
		return slices.Index(p.Values, v)
	case v.Name != "" || v.Int < r.Min || v.Int > r.Max || (v.Int-r.Min)%r.step() != 0:
		return -1
	default:
		return int((v.Int - r.Min) / r.step())
	}
}

// Ordered reports whether all values are numbers, so that near indices hold
// near values.
func (p Param) Ordered() bool {
	return !slices.ContainsFunc(p.Values, func(v Value) bool { return math.IsNaN(v.Number()) })
}

// Number returns the integer, or the number that the name spells, such as
// "0.5", or else NaN.
func (v Value) Number() float64 {
	if v.Name == "" && v != NoText {
		return float64(v.Int)
	}
	if x, err := strconv.ParseFloat(v.Name, 64); err == nil && !math.IsInf(x, 0) {
		return x
	}
	return math.NaN()
}

func (p Param) describeValues() string {
	if r := p.Range; r != nil {
		return fmt.Sprintf("the integers from %d to %d by %d", r.Min, r.Max, r.step())
	}
	return fmt.Sprint(p.Values)
}

// checked returns p with its values in order, or a [*SettingError].
func (p Param) checked() (Param, error) {
	wrong := func(key, format string, args ...any) (Param, error) {
		return p, usage.KeyErrorf("param."+p.Name+key, format, args...)
	}
	switch r := p.Range; {
	case r == nil && len(p.Values) == 0:
		return wrong("", "has no values; give it a list, as in values = [1, 2, 4], or min and max")
	case r == nil:
	case p.Values != nil:
		return wrong(".values", "stands beside a range; keep either values, or min and max")
	case r.Min > r.Max:
		return wrong(".min", "%d is above max, %d, so the range is empty; swap them", r.Min, r.Max)
	case r.Step < 0:
		return wrong(".step", "must be at least 1")
	case r.Min < -maxInteger || r.Max > maxInteger:
		return wrong("", "must lie within the limit of ±2^53")
	}
	seen := map[Value]bool{}
	for _, v := range p.Values {
		if seen[v] {
			return wrong(".values", "holds %s twice; keep one", v)
		}
		seen[v] = true
	}
	if p.Ordered() {
		p.Values = slices.SortedStableFunc(slices.Values(p.Values), func(a, b Value) int { return cmp.Compare(a.Number(), b.Number()) })
	}
	return p, nil
}

// variable returns p as constraints see it. words numbers the names of all
// parameters, far from any number in use, so that equal names compare equal.
func (p Param) variable(words map[string]float64) (constraint.Variable, solver.Domain) {
	variable, domain := constraint.Variable{Name: p.Name}, solver.Domain{Len: p.Len()}
	if r := p.Range; r != nil {
		domain.Min, domain.Step = float64(r.Min), float64(r.step())
	}
	if !p.Ordered() {
		variable.Words = map[string]float64{}
	}
	for _, v := range p.Values {
		x := v.Number()
		if math.IsNaN(x) {
			words[v.Name] = cmp.Or(words[v.Name], 1e200*float64(len(words)+1))
			x = words[v.Name]
		}
		if variable.Words != nil {
			variable.Words[v.String()] = x
		}
		domain.Listed = append(domain.Listed, x)
	}
	return variable, domain
}
