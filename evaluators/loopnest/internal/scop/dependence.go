package scop

import (
	"fmt"
	"slices"

	"github.com/attune/attune/evaluators/loopnest/internal/expr"
	"github.com/attune/attune/evaluators/loopnest/internal/isl"
)

// A Dependence has all the pairs of instances in which one access touches an element
// before another does, and at least one of them writes it.
type Dependence struct {
	From, To *Access
	Pairs    isl.Map
	// IsRelaxed says that both are the same kind of reduction. Each pair may then run in either
	// order, but not at once.
	IsRelaxed bool
}

// IsOfFloatSum reports whether it is relaxed, and yet the order changes how a result is rounded.
func (d *Dependence) IsOfFloatSum() bool { return d.IsRelaxed && d.From.Target.Type.IsFloat }

// Describe writes it for people.
func (d *Dependence) Describe(r *Region) string {
	verb := func(a *Access) string {
		if a.IsWrite {
			return "writes " + r.Source(a.Statement, a.Load)
		}
		return "reads " + r.Source(a.Statement, a.Load)
	}
	return fmt.Sprintf("%s %s before %s %s", d.From.Name, verb(d.From), d.To.Name, verb(d.To))
}

// WrittenTimes returns each statement's [Statement.Times], all of one length.
func (r *Region) WrittenTimes() map[*Statement][]*expr.Expr {
	depth := 0
	for _, s := range r.Statements {
		depth = max(depth, len(s.Loops))
	}
	times := map[*Statement][]*expr.Expr{}
	for _, s := range r.Statements {
		times[s] = append(s.Times(), slices.Repeat([]*expr.Expr{expr.Const(0)}, 2*(depth-len(s.Loops)))...)
	}
	return times
}

// writtenSchedule maps the instances of a statement to their times.
func (m *Model) writtenSchedule(s *Statement) isl.Map {
	return m.Map(s.Tuple() + " -> " + Tuple("", m.WrittenTimes()[s]...))
}

func (m *Model) findDependences() {
	// A statement's write meets all that its read of the same element does.
	readsTarget := func(a *Access) bool { return !a.IsWrite && a.Load.Equal(a.Target) }
	accesses := slices.DeleteFunc(slices.Clone(m.Accesses), readsTarget)
	order := map[[2]*Statement]isl.Map{}
	for _, from := range accesses {
		for _, to := range accesses {
			if from.Load.Name != to.Load.Name || !from.IsWrite && !to.IsWrite || m.ISL.Err() != nil {
				continue
			}
			both := [2]*Statement{from.Statement, to.Statement}
			if _, known := order[both]; !known {
				order[both] = m.writtenSchedule(both[0]).Before(m.writtenSchedule(both[1]))
			}
			pairs := m.elements[from].Then(m.elements[to].Reverse()).Intersect(order[both]).Coalesce()
			if !pairs.IsEmpty() {
				m.Dependences = append(m.Dependences, &Dependence{from, to, pairs, m.commute(from, to)})
			}
		}
	}
}

func (m *Model) commute(a, b *Access) bool {
	if !a.IsWrite || !b.IsWrite || a.Target.Type.IsFloat && !m.ReordersSums {
		return false
	}
	return a.Reduction() != "" && a.Reduction() == b.Reduction()
}

// HasFloatSum reports whether the terms of any may change places.
func (m *Model) HasFloatSum() bool {
	return slices.ContainsFunc(m.Dependences, (*Dependence).IsOfFloatSum)
}

// KeepSumsInOrder forbids that.
func (m *Model) KeepSumsInOrder() {
	m.ReordersSums = false
	for _, d := range m.Dependences {
		d.IsRelaxed = m.commute(d.From, d.To)
	}
}

// Flow relates each write of a variable to the reads that get its value. It also returns the
// instances that read a value from before the region.
func (m *Model) Flow(v *Variable) (flow isl.Map, readsEarlier isl.Set) {
	writes, reads := m.Map(""), m.Map("")
	times := m.Map("")
	for _, a := range m.Accesses {
		if a.Load.Name != v.Name {
			continue
		}
		times = times.Union(m.writtenSchedule(a.Statement))
		if a.IsWrite {
			writes = writes.Union(m.elements[a])
		} else {
			reads = reads.Union(m.elements[a])
		}
	}
	flow, unwritten := isl.Flow(writes, reads, times)
	return flow, unwritten.Domain()
}

// Compare returns the pairs of instances in which an index of the first stands in a relation, such
// as "<", to an index of the second.
func (m *Model) Compare(first *Statement, a *expr.Expr, op string, second *Statement, b *expr.Expr) isl.Map {
	counters := Symbols("j", len(second.Loops))
	renamed := map[string]*expr.Expr{}
	for depth, counter := range counters {
		renamed[expr.CounterName(depth)] = counter
	}
	relation := expr.New(op, a, b.Substitute(renamed))
	return m.Map(first.Tuple() + " -> " + Tuple(second.Name, counters...) + " : " + relation.ISL())
}
