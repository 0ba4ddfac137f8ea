package space

import (
	"cmp"
	"fmt"
	"math"
	"slices"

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

func (p Param) describeValues() string {
	if r := p.Range; r != nil {
		return fmt.Sprintf("the integers from %d to %d by %d", r.Min, r.Max, r.step())
	}
	return fmt.Sprint(p.Values)
}

// checkParams returns the parameters with their values in order, or a [*usage.Error].
func checkParams(def SpaceDef) ([]Param, error) {
	if len(def.Params) > maxParams {
		return nil, usage.KeyErrorf("param", "there are more than the limit of %d parameters", maxParams)
	}
	var params []Param
	named := map[string]bool{}
	for _, p := range def.Params {
		if p.Name == "" || named[p.Name] {
			return nil, usage.KeyErrorf("param."+p.Name, "each parameter needs a name of its own")
		}
		named[p.Name] = true
		if _, isConstant := def.Constants[p.Name]; isConstant {
			return nil, usage.KeyErrorf("param."+p.Name, "is also a constant; rename one of them")
		}
		if err := p.checkValues(); err != nil {
			return nil, err
		}
		if p.Ordered() {
			byNumber := func(a, b Value) int { return cmp.Compare(a.Number(), b.Number()) }
			p.Values = slices.SortedStableFunc(slices.Values(p.Values), byNumber)
		}
		params = append(params, p)
	}
	return params, nil
}

func (p Param) checkValues() error {
	key := "param." + p.Name
	switch r := p.Range; {
	case r == nil && len(p.Values) == 0:
		return usage.KeyErrorf(key, "has no values; give it a list, as in values = [1, 2, 4], or min and max")
	case r == nil:
	case p.Values != nil:
		return usage.KeyErrorf(key+".values", "stands beside a range; keep either values, or min and max")
	case r.Min > r.Max:
		return usage.KeyErrorf(key+".min", "%d is above max, %d, so the range is empty; swap them", r.Min, r.Max)
	case r.Step < 0:
		return usage.KeyErrorf(key+".step", "must be at least 1")
	case r.Min < -maxInteger || r.Max > maxInteger:
		return usage.KeyErrorf(key, "must lie within the limit of ±2^53")
	}
	seen := map[Value]bool{}
	for _, v := range p.Values {
		if seen[v] {
			return usage.KeyErrorf(key+".values", "holds %s twice; keep one", v)
		}
		seen[v] = true
	}
	return nil
}

func namesOf(params []Param) []string {
	var names []string
	for _, p := range params {
		names = append(names, p.Name)
	}
	return names
}

func unknownParam(key, name string, valid []string) error {
	return usage.KeyErrorf(key, "there is no parameter %q%s", name, usage.Suggest(name, valid))
}
