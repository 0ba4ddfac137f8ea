package model

import (
	"fmt"
	"slices"
	"strings"

	"github.com/attune/attune/evaluators/loopnest/internal/nest"
)

// maxStatements bounds the assignments in a register tile, and so compile time.
const maxStatements = 96

// A Rule is a constraint of one variant.
type Rule struct{ Why, Text string }

// Rules bound a variant's parameters, and fix those that it does not use.
func (m *Model) Rules(v *Variant) (rules []Rule) {
	add := func(why, format string, args ...any) { rules = append(rules, Rule{why, fmt.Sprintf(format, args...)}) }
	inner := v.Inner()
	var unrolls, limits []string
	for loop, l := range m.Loops {
		unrolls = append(unrolls, m.unrollName(loop))
		most := (l.Count + m.lanes(v, loop) - 1) / m.lanes(v, loop)
		switch {
		case !v.Tiled && loop != inner, v.Accumulates && loop != inner && !m.Write.Has(loop):
			most = 1
		case loop == inner || !v.Accumulates:
			most = min(most, 4)
		}
		limits = append(limits, fmt.Sprintf("%s <= %d", m.unrollName(loop), most))
		if !v.Tiled {
			add("a dependence forbids tiling", "%s == %d", m.tileName(loop), l.Count)
		}
	}
	add("unrolling that is legal and has use", "%s && %s <= %d",
		strings.Join(limits, " && "), strings.Join(unrolls, " * "), maxStatements)
	if m.Unconstrained {
		return rules
	}
	if v.Accumulates {
		add("the sums and their operands fit the registers", "%s <= %d", m.registers(v), max(m.Registers, 3))
		if m.Write.Array.Len()*m.ElementSize() > m.L1/2 {
			add("the sums are fetched once for a register tile, or not", "%s <= 4", prefetchName(m.Write.Array))
		}
	}
	if v.panels() && v.Tiled {
		rules = append(rules, m.cacheRules(v)...)
	}
	return rules
}

// registers counts a sum for each written vector, the operands that the last
// jammed loop shares, and one for whatever is loaded and used at once.
func (m *Model) registers(v *Variant) string {
	factors := func(r *nest.Ref, loops []int) string {
		names := []string{"1"}
		for _, loop := range loops {
			if r.Has(loop) || loop == v.Vector && r == m.Write {
				names = append(names, m.unrollName(loop))
			}
		}
		return strings.TrimPrefix(strings.Join(names, " * "), "1 * ")
	}
	loops := v.Outer()
	if v.Vector == v.Inner() {
		loops = v.Order
	}
	terms := []string{factors(m.Write, loops)}
	for _, r := range m.Reads {
		shared := slices.ContainsFunc(v.Outer(), func(loop int) bool { return !r.Has(loop) })
		if v.Vector >= 0 && r.Has(v.Vector) && shared && len(terms) < 2 {
			terms = append(terms, factors(r, []int{v.Vector}))
		}
	}
	return strings.Join(append(terms, "1"), " + ")
}

// cacheRules keep, for the last outer loop, what it reuses in the first level of
// cache, and what it walks over in the second and within reach of the TLB. The
// smallest tiles always pass, so that every variant keeps a point.
func (m *Model) cacheRules(v *Variant) (rules []Rule) {
	inner := v.Inner()
	last := v.Outer()[len(v.Outer())-1]
	small := func(loop int) string { return fmt.Sprintf("%s <= 64", m.tileName(loop)) }
	for _, r := range m.Reads {
		across := v.Across(r)
		if across < 0 || len(rules) > 4 {
			continue
		}
		if across != last {
			vectorBytes := m.lanes(v, across) * m.ElementSize()
			fits := fmt.Sprintf("%s * %s * %d <= %d", m.tileName(inner), m.unrollName(across), vectorBytes, m.L1)
			rules = append(rules, Rule{fmt.Sprintf("a panel of %s stays in L1", r.Array.Name),
				small(inner) + " || " + fits})
			continue
		}
		tiny := small(inner) + " && " + small(last)
		rules = append(rules, Rule{fmt.Sprintf("a tile of %s stays in L2", r.Array.Name),
			fmt.Sprintf("%s || %s * %s * %d <= %d", tiny, m.tileName(inner), m.tileName(last), m.ElementSize(), m.L2)})
		for _, loop := range []int{inner, last} {
			stride := max(r.Coefficients[loop], -r.Coefficients[loop]) * m.ElementSize()
			if stride >= pageSize && !slices.Contains(v.Copied, r) && m.Loops[loop].Count > m.TLB/2 {
				rules = append(rules, Rule{fmt.Sprintf("the pages of a tile of %s fit the TLB", r.Array.Name),
					fmt.Sprintf("%s || %s <= %d", small(loop), m.tileName(loop), m.TLB/2)})
			}
		}
	}
	return rules
}
