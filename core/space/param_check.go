package space

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/attune/attune/core/space/internal/order"
	"github.com/attune/attune/core/usage"
)

const (
	maxParams = 1000
	// maxInteger is as far as the doubles that constraints use hold every integer.
	maxInteger = 1 << 53
)

// checkParams returns the parameters with their values in order, or a [*usage.Error].
func checkParams(def SpaceDef) ([]Param, error) {
	if len(def.Params) > maxParams {
		return nil, usage.KeyErrorf("param", "there are more than the limit of %d parameters", maxParams)
	}
	var params []Param
	named := map[string]bool{}
	for _, p := range def.Params {
		if p.Name == "" || named[p.Name] {
			return nil, usage.KeyErrorf(p.key(""), "each parameter needs a name of its own")
		}
		named[p.Name] = true
		if _, isConstant := def.Constants[p.Name]; isConstant {
			return nil, usage.KeyErrorf(p.key(""), "is also a constant; rename one of them")
		}
		if p.When != "" && def.Rows != nil {
			return nil, usage.KeyErrorf(p.key("when"), "cannot apply to a table, whose rows are its points; leave it out")
		}
		if err := p.Check(); err != nil {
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

// key returns that of one of the parameter's settings or, with "", of the parameter.
func (p Param) key(setting string) string {
	return strings.TrimSuffix("param."+p.Name+"."+setting, ".")
}

// Check returns a [*usage.Error] if the parameter's values are not well defined.
func (p Param) Check() error {
	isRange := p.Range != nil || p.Real != nil
	switch {
	case p.Permutation != nil && (isRange || p.Values != nil):
		return usage.KeyErrorf(p.key("permutation"), "stands beside other values; keep either it, or those")
	case isRange && p.Values != nil, p.Range != nil && p.Real != nil:
		return usage.KeyErrorf(p.key("values"), "stands beside a range; keep either values, or min and max")
	case p.Log && !isRange:
		return usage.KeyErrorf(p.key("scale"), "is for a range with min and max; listed values need none")
	case p.Range != nil:
		return p.checkRange()
	case p.Real != nil:
		return p.checkReal()
	case p.Permutation != nil:
		return p.checkPermutation()
	}
	return p.checkList()
}

func (p Param) checkRange() error {
	switch r := p.Range; {
	case r.Min > r.Max:
		return usage.KeyErrorf(p.key("min"), "%d is above max, %d, so the range is empty; swap them", r.Min, r.Max)
	case r.Step < 0:
		return usage.KeyErrorf(p.key("step"), "must be at least 1")
	case r.Min < -maxInteger || r.Max > maxInteger:
		return usage.KeyErrorf(p.key(""), "must lie within the limit of ±2^53")
	case p.Log && r.Min < 1:
		return p.logReachesZero("1")
	}
	return nil
}

func (p Param) checkReal() error {
	switch r := p.Real; {
	case math.IsNaN(r.Max-r.Min) || math.IsInf(r.Max-r.Min, 0):
		return usage.KeyErrorf(p.key("min"), "the range must be finite")
	case r.Min > r.Max:
		return usage.KeyErrorf(p.key("min"), "%v is above max, %v, so the range is empty; swap them", r.Min, r.Max)
	case r.Min == r.Max:
		return usage.KeyErrorf(p.key("min"), "equals max; for one value, write values = [%v]", RealValue(r.Min))
	case r.Max-r.Min < max(math.Abs(r.Min), math.Abs(r.Max), 1e-290)/realSteps:
		const message = "is too near to max to tell the numbers between them apart; tune the distance from min instead"
		return usage.KeyErrorf(p.key("min"), message)
	case p.Log && r.Min <= 0:
		return p.logReachesZero("1e-6")
	}
	return nil
}

func (p Param) logReachesZero(example string) error {
	return usage.KeyErrorf(p.key("min"), "a log scale cannot reach zero; raise min, as to %s, or leave out scale", example)
}

func (p Param) checkPermutation() error {
	key := p.key("permutation")
	if len(p.Permutation) == 0 {
		return usage.KeyErrorf(key, `has no items; list them, as in permutation = ["i", "j", "k"]`)
	}
	if len(p.Permutation) > order.MaxItems {
		const format = "has more than the limit of %d items; split it, or list them as phases for the strategy permute"
		return usage.KeyErrorf(key, format, order.MaxItems)
	}
	for i, item := range p.Permutation {
		if item == "" || strings.Contains(item, itemSeparator) {
			return usage.KeyErrorf(key, "holds %q, but commas join the items; give each a name without one", item)
		}
		if slices.Index(p.Permutation, item) < i {
			return usage.KeyErrorf(key, "holds %q twice; keep one", item)
		}
	}
	return nil
}

func (p Param) checkList() error {
	if len(p.Values) == 0 {
		return usage.KeyErrorf(p.key(""), "has no values; give it a list, as in values = [1, 2, 4], or min and max")
	}
	seen := map[Value]bool{}
	for _, v := range p.Values {
		if v.Kind == KindOrder {
			return usage.KeyErrorf(p.key("values"), "holds a list; for the orders of some items, use the key permutation")
		}
		v.Kind = KindPlain // Points are told apart by their text.
		if seen[v] {
			return usage.KeyErrorf(p.key("values"), "holds %s twice; keep one", v)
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
