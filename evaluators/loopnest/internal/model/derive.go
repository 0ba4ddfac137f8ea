package model

import (
	"fmt"
	"slices"
	"strings"

	"github.com/attune/attune/evaluators/loopnest/internal/nest"
)

func permutations(n int) (orders [][]int) {
	if n == 0 {
		return [][]int{nil}
	}
	for _, order := range permutations(n - 1) {
		for place := n - 1; place >= 0; place-- {
			orders = append(orders, slices.Insert(slices.Clone(order), place, n-1))
		}
	}
	return orders
}

func (m *Model) name(order []int) (name string) {
	for _, loop := range order {
		name += m.Loops[loop].Name
		if slices.ContainsFunc(m.Loops, func(l nest.Loop) bool { return len(l.Name) > 1 }) {
			name += "."
		}
	}
	return strings.TrimSuffix(name, ".")
}

// derive adds the variants of an order, or says why it has none.
func (m *Model) derive(order []int) (why string) {
	if d, ok := m.Legal(order); !ok {
		return fmt.Sprintf("it would reverse the dependence %v", d)
	}
	base := Variant{Name: m.name(order), Order: order, Tiled: m.permutable()}
	inner := base.Inner()
	base.Accumulates = m.accumulates(inner)
	carriedByInner := func(d nest.Dependence) bool {
		carrier, _ := d.Carrier(order)
		return carrier == inner
	}
	if i := slices.IndexFunc(m.binding(), carriedByInner); i >= 0 {
		return fmt.Sprintf("its inner loop carries the dependence %v, and cannot be vectorised", m.binding()[i])
	}
	reused := func(loop int) bool {
		return slices.ContainsFunc(m.Reads, func(r *nest.Ref) bool { return !r.Has(loop) })
	}
	written := slices.DeleteFunc(slices.Clone(order), func(loop int) bool { return !m.Write.Has(loop) || !reused(loop) })
	if !base.Accumulates && m.Reorders() && len(written) > 1 && slices.ContainsFunc(order, m.accumulates) {
		return fmt.Sprintf("it would load and store %s in its inner loop, where another order keeps it in registers",
			m.Write.Array.Name)
	}
	before := len(m.Variants)
	for _, loop := range order {
		if v := base; loop == inner || base.Accumulates && m.Write.Coefficients[loop] == 1 {
			v.Vector = loop
			v.Name = base.Name + "-v" + m.Loops[loop].Name
			why = m.addCopies(v) + why
		}
	}
	if len(m.Variants) > before {
		return ""
	}
	return strings.TrimSuffix(why, "; ")
}

// addCopies adds a variant for each useful set of copies, or says why there is none.
func (m *Model) addCopies(v Variant) (why string) {
	var needed, optional []*nest.Ref
	for _, r := range m.Refs() {
		alone := !slices.ContainsFunc(m.Refs(), func(other *nest.Ref) bool { return other != r && other.Array == r.Array })
		canCopy := v.Accumulates && v.Vector != v.Inner() && r != m.Write && alone && v.Across(r) >= 0 && m.InBox(r)
		switch stride := r.Coefficients[v.Vector]; {
		case stride != 0 && stride != 1 && !canCopy, r == m.Write && stride == 0 && !v.Accumulates:
			return fmt.Sprintf("%s is not contiguous in %s; ", r.Array.Name, m.Loops[v.Vector].Name)
		case stride != 0 && stride != 1:
			needed = append(needed, r)
		case canCopy && len(optional) < 2:
			optional = append(optional, r)
		}
	}
	for set := range 1 << len(optional) {
		variant := v
		variant.Copied = slices.Clone(needed)
		for i, r := range optional {
			if set>>i&1 == 1 {
				variant.Copied = append(variant.Copied, r)
			}
		}
		for _, r := range variant.Copied {
			variant.Name += "-copy" + r.Array.Name
		}
		m.Variants = append(m.Variants, &variant)
	}
	return ""
}
