package scop

import (
	"fmt"
	"slices"

	"github.com/attune/attune/evaluators/loopnest/internal/expr"
	"github.com/attune/attune/evaluators/loopnest/internal/isl"
)

// quota is isl's for a model, and is some seconds' worth.
const quota = 20e6

// A Model is a region with what isl has found out about it.
type Model struct {
	*Region
	ISL *isl.Context
	// Context is the condition on the parameters under which the model holds: they meet no hazard,
	// and the same statements run as at the sizes that are tuned for. The others are left out.
	Context isl.Set
	// Guards are all that must be tested of the parameters before generated code runs.
	Guards   []*expr.Expr
	Accesses []*Access
	// Domains has each statement's instances, and Boxes the range of each of its counters.
	Domains map[*Statement]isl.Set
	Boxes   map[*Statement][]isl.Range
	// Footprints has the range of each subscript, for each variable that is used.
	Footprints  map[*Variable][]isl.Range
	Dependences []*Dependence
	// ReordersSums says that the terms of floating-point sums may come in any order.
	ReordersSums bool

	// elements maps the instances of each access to what they touch.
	elements map[*Access]isl.Map
}

// New models a region. The error is an [*Error], or one of isl's.
func New(c *isl.Context, region *Region, reordersSums bool) (*Model, error) {
	own := *region
	m := &Model{
		Region: &own, ISL: c, ReordersSums: reordersSums,
		Domains: map[*Statement]isl.Set{}, Boxes: map[*Statement][]isl.Range{},
		Footprints: map[*Variable][]isl.Range{}, elements: map[*Access]isl.Map{},
	}
	c.Begin(quota)
	if err := m.findContext(); err != nil {
		return nil, err
	}
	m.findRanges()
	m.findDependences()
	if err := c.Err(); err != nil {
		return nil, err
	}
	m.Guards = m.Context.Condition(m.Set("[]")).Conjuncts()
	if err := m.guardFlatArrays(); err != nil {
		return nil, err
	}
	if err := m.CheckBounds(m.Sizes); err != nil {
		return nil, err
	}
	return m, c.Err()
}

// at is the condition that the parameters have some values.
func (m *Model) at(sizes expr.Values, isFixed func(*Param) bool) isl.Set {
	var equations []*expr.Expr
	for _, p := range m.Params {
		if isFixed(p) {
			equations = append(equations, expr.New("==", expr.Named(p.Symbol), expr.Const(sizes[p.Symbol])))
		}
	}
	return m.Set("[] : " + expr.All(equations...).ISL())
}

func isAny(*Param) bool { return true }

func (m *Model) instances(a *Access) isl.Set {
	return m.Set(a.Tuple() + " : " + expr.All(slices.Concat(a.Conditions, a.Guards)...).ISL())
}

func (m *Model) findContext() error {
	tuned := m.at(m.Sizes, isAny)
	m.Context = m.at(m.Sizes, func(p *Param) bool { return p.IsPinned })
	for _, h := range m.Hazards {
		met := m.Set(Tuple("", Symbols("i", h.Depth)...) + " : " + h.Condition.ISL()).Params()
		if !met.Intersect(tuned).IsEmpty() && m.ISL.Err() == nil {
			return &Error{Place: h.Place, Reason: h.Reason}
		}
		m.Context = m.Context.Subtract(met).Coalesce()
	}
	all := m.Statements
	m.Statements = nil
	for _, s := range all {
		for _, a := range s.Accesses() {
			happens := m.instances(a).Params()
			if happens.Intersect(tuned).IsEmpty() {
				m.Context = m.Context.Subtract(happens).Coalesce()
				continue
			}
			m.Context = m.Context.Intersect(happens).Coalesce()
			m.Accesses = append(m.Accesses, a)
			if a.IsWrite {
				m.Statements = append(m.Statements, s)
			}
		}
	}
	if m.Statements == nil {
		return &Error{Place: all[0].Place, Reason: "never runs with these sizes, nor does any other statement"}
	}
	return m.ISL.Err()
}

func (m *Model) findRanges() {
	touched := map[*Variable]isl.Set{}
	for _, a := range m.Accesses {
		instances := m.instances(a).When(m.Context).Coalesce()
		m.elements[a] = m.Map(a.Tuple() + " -> " + Tuple("element", a.Load.Args...)).From(instances)
		if a.IsWrite {
			m.Domains[a.Statement] = instances
			m.Boxes[a.Statement] = ranges(instances, len(a.Loops))
		}
		v := m.Variable(a.Load.Name)
		elements := m.elements[a].Image()
		if earlier, ok := touched[v]; ok {
			elements = elements.Union(earlier).Coalesce()
		}
		touched[v] = elements
	}
	for _, v := range m.Variables {
		if elements, ok := touched[v]; ok {
			m.Footprints[v] = ranges(elements, len(v.Dims))
		}
	}
}

func ranges(tuples isl.Set, dims int) []isl.Range {
	box := []isl.Range{}
	for dim := range dims {
		box = append(box, tuples.Range(dim))
	}
	return box
}

// Used returns the variables that the statements read or write.
func (m *Model) Used() []*Variable {
	return slices.DeleteFunc(slices.Clone(m.Variables), func(v *Variable) bool { return m.Footprints[v] == nil })
}

// guardFlatArrays makes sure that different subscripts mean different elements, where that matters.
func (m *Model) guardFlatArrays() error {
	for _, v := range m.Used() {
		if v.Strides == nil || v.IsLocal {
			continue
		}
		var guards []*expr.Expr
		reach := expr.Const(0)
		for dim := len(v.Dims) - 1; dim > 0; dim-- {
			subscript := m.Footprints[v][dim]
			reach = expr.New("+", reach, expr.New("*", subscript.High, v.Strides[dim]))
			if m.IsWritten(v) {
				guards = append(guards, expr.New(">=", subscript.Low, expr.Const(0)), expr.New("<", reach, v.Strides[dim-1]))
			} else {
				guards = append(guards, expr.New(">=", v.Strides[dim-1], expr.Const(0)))
			}
		}
		if expr.All(guards...).Eval(m.Sizes) == 0 {
			first := m.Accesses[slices.IndexFunc(m.Accesses, func(a *Access) bool { return a.Load.Name == v.Name })]
			reason := "is not affine: with these sizes, the subscripts of " + v.Name + " run from one row into the next"
			return &Error{Place: first.Place, Reason: reason, Params: m.ParamsOf(v.Strides...)}
		}
		m.Guards = append(m.Guards, guards...)
	}
	return nil
}

// CheckBounds refuses sizes at which a subscript surely leaves its array.
func (m *Model) CheckBounds(sizes expr.Values) error {
	defer m.ISL.Scope()()
	fixed := m.at(sizes, isAny)
	for _, a := range m.Accesses {
		v := m.Variable(a.Load.Name)
		for dim, size := range v.Dims {
			// A pointer may have elements before it, and more than its parameter declares.
			if size == nil || dim == 0 && v.IsPointer || v.IsLocal || a.IsConditional {
				continue
			}
			subscript := a.Load.Args[dim]
			last := expr.Const(size.Eval(sizes) - 1)
			outside := expr.New("||", expr.New("<", subscript, expr.Const(0)), expr.New(">", subscript, last))
			if !m.Set(a.Tuple() + " : " + outside.ISL()).Intersect(m.Domains[a.Statement]).When(fixed).IsEmpty() {
				reason := fmt.Sprintf("leaves its array with these sizes: a subscript of %s is not within 0 to %d",
					m.Source(a.Statement, a.Load), last.Int)
				return &Error{Place: a.Place, Reason: reason}
			}
		}
	}
	return nil
}

// Holds reports whether generated code runs at some sizes.
func (m *Model) Holds(sizes expr.Values) bool { return expr.All(m.Guards...).Eval(sizes) != 0 }
