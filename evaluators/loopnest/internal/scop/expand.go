package scop

// This file gives a variable that the iterations of a loop use in turn a copy for each of them.
// That removes the dependences which come only from sharing it.

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/attune/attune/evaluators/loopnest/internal/expr"
	"github.com/attune/attune/evaluators/loopnest/internal/isl"
)

// An expansion is a new array for some statements' uses of a variable.
type expansion struct {
	of         *Variable
	statements []*Statement
	// depths are those of the loops whose counters are its first subscripts.
	depths []int
}

// Expand returns the region with every expansion that needs at most so many elements, and a sentence
// on each. The region is nil if there is none.
func (m *Model) Expand(limit float64) (expanded *Region, notes []string) {
	m.ISL.Begin(quota)
	region := *m.Region
	region.Statements = slices.Clone(m.Statements)
	region.Variables = slices.Clone(m.Variables)
	region.Names = maps.Clone(m.Names)
	for _, v := range m.Used() {
		if !m.IsWritten(v) {
			continue
		}
		flow, readsEarlier := m.Flow(v)
		for _, web := range m.webs(v, flow) {
			x := expansion{of: v, statements: web}
			x.depths = m.chooseDepths(x, flow, readsEarlier, limit)
			if x.depths != nil {
				notes = append(notes, m.apply(x, &region))
			}
		}
	}
	if notes == nil || m.ISL.Err() != nil {
		return nil, nil
	}
	return &region, notes
}

func (m *Model) between(flow isl.Map, from, to *Statement) isl.Map {
	return flow.Intersect(m.Compare(from, expr.Const(0), "==", to, expr.Const(0)))
}

// webs groups the statements that use a variable, so that no value passes from one group to another.
func (m *Model) webs(v *Variable, flow isl.Map) (webs [][]*Statement) {
	for _, s := range m.Statements {
		if s.Target.Name != v.Name && !s.reads(v.Name) {
			continue
		}
		isLinked := func(other *Statement) bool {
			return !m.between(flow, s, other).IsEmpty() || !m.between(flow, other, s).IsEmpty()
		}
		var joined []*Statement
		var others [][]*Statement
		for _, web := range webs {
			if slices.ContainsFunc(web, isLinked) {
				joined = append(joined, web...)
			} else {
				others = append(others, web)
			}
		}
		webs = append(others, append(joined, s))
	}
	return webs
}

// chooseDepths takes, from the inside out, the loops in which no value passes between iterations.
func (m *Model) chooseDepths(x expansion, flow isl.Map, readsEarlier isl.Set, limit float64) (depths []int) {
	for _, s := range x.statements {
		if !readsEarlier.Intersect(m.Domains[s]).IsEmpty() {
			return nil
		}
	}
	private := 0
	for m.isPrivate(x.statements, flow, private) {
		private++
	}
	elements := m.Elements(x.of, m.Sizes)
	for depth := private - 1; depth >= 0; depth-- {
		if !m.isReused(x, depth) {
			continue
		}
		elements *= float64(Length(m.rangeOf(x.statements, depth)).Eval(m.Sizes))
		if elements > limit {
			break
		}
		depths = slices.Insert(depths, 0, depth)
	}
	return depths
}

// isPrivate reports whether all of a web is in one loop at a depth, and each value stays within an iteration.
func (m *Model) isPrivate(web []*Statement, flow isl.Map, depth int) bool {
	for _, s := range web {
		if depth >= len(s.Loops) || s.Loops[depth] != web[0].Loops[depth] {
			return false
		}
	}
	for _, from := range web {
		for _, to := range web {
			if !flow.Intersect(m.Compare(from, expr.Counter(depth), "!=", to, expr.Counter(depth))).IsEmpty() {
				return false
			}
		}
	}
	return true
}

// isReused reports whether different iterations of a loop use the same element.
func (m *Model) isReused(x expansion, depth int) bool {
	return slices.ContainsFunc(m.Dependences, func(d *Dependence) bool {
		from, to := d.From.Statement, d.To.Statement
		if d.From.Load.Name != x.of.Name || !slices.Contains(x.statements, from) || !slices.Contains(x.statements, to) {
			return false
		}
		pairs := d.Pairs.Intersect(m.Compare(from, expr.Counter(depth), "!=", to, expr.Counter(depth)))
		for outer := range depth {
			pairs = pairs.Intersect(m.Compare(from, expr.Counter(outer), "==", to, expr.Counter(outer)))
		}
		return !pairs.IsEmpty()
	})
}

// rangeOf returns that of a counter which some statements share.
func (m *Model) rangeOf(statements []*Statement, depth int) isl.Range {
	values := m.Set("")
	for _, s := range statements {
		values = values.Union(m.Domains[s].Apply(m.Map(s.Tuple() + " -> " + Tuple("", expr.Counter(depth)))))
	}
	return values.Coalesce().Range(0)
}

// apply changes a region whose first statements stand for the model's, and says what it has done.
func (m *Model) apply(x expansion, region *Region) (note string) {
	var box []isl.Range
	var counters []*expr.Expr
	var loops string
	for _, depth := range x.depths {
		box = append(box, m.rangeOf(x.statements, depth))
		counters = append(counters, expr.Counter(depth))
		loops += "[" + x.statements[0].Loops[depth].Name + "]"
	}
	name := strings.TrimRight(x.of.Name, "_")
	array := newTemporary(region.Names.Fresh(name+"_each"), x.of.Type, append(box, m.Footprints[x.of]...))
	region.Variables = append(region.Variables, array)
	redirect := func(load *expr.Expr) *expr.Expr {
		if load.Name != x.of.Name {
			return load
		}
		return &expr.Expr{Op: expr.Load, Name: array.Name, Args: slices.Concat(counters, load.Args), Type: load.Type}
	}
	for _, s := range x.statements {
		i := slices.Index(m.Statements, s)
		region.Statements[i] = region.Statements[i].RewriteLoads(redirect)
		if !x.of.IsLive || s.Target.Name != x.of.Name {
			continue
		}
		if last := m.lastWrites(s); !last.IsEmpty() {
			region.Statements = append(region.Statements, m.copyBack(s, last, redirect(s.Target), region))
		}
	}
	return fmt.Sprintf("%s at line %d is expanded to %s%s", name, x.statements[0].Line, strings.TrimRight(array.Name, "_"), loops)
}

func newTemporary(name string, element expr.Type, box []isl.Range) *Variable {
	v := &Variable{Name: name, Type: element, IsLocal: true}
	stride := expr.Const(1)
	for _, r := range slices.Backward(box) {
		v.Dims = slices.Insert(v.Dims, 0, Length(r))
		v.Origin = slices.Insert(v.Origin, 0, r.Low)
		v.Strides = slices.Insert(v.Strides, 0, stride)
		stride = expr.New("*", stride, Length(r))
	}
	return v
}

// lastWrites returns the instances of a statement whose results no later one replaces.
func (m *Model) lastWrites(s *Statement) isl.Set {
	last := m.Domains[s]
	for _, d := range m.Dependences {
		if d.From.Statement == s && d.From.IsWrite && d.To.IsWrite {
			last = last.Subtract(d.Pairs.Domain())
		}
	}
	return last.Coalesce()
}

// copyBack returns a statement for the region's end, which gives a variable its last values.
func (m *Model) copyBack(s *Statement, last isl.Set, value *expr.Expr, region *Region) *Statement {
	back := &Statement{
		Name:       fmt.Sprintf("%s_last", s.Name),
		Place:      Place{Line: s.Line, Text: "the last value of " + s.Target.Name},
		Positions:  make([]int, len(s.Positions)),
		Conditions: []*expr.Expr{m.ConditionOn(s, last)},
		Target:     s.Target,
		Value:      value,
	}
	back.Positions[0] = region.Statements[len(region.Statements)-1].Positions[0] + 1
	for _, loop := range s.Loops {
		back.Loops = append(back.Loops, &Loop{Name: loop.Name})
	}
	return back
}
