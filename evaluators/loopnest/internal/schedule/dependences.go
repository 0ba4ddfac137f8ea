package schedule

// This file asks isl how dependences lie in a row.

import (
	"slices"

	"github.com/attune/attune/evaluators/loopnest/internal/expr"
	"github.com/attune/attune/evaluators/loopnest/internal/isl"
	"github.com/attune/attune/evaluators/loopnest/internal/scop"
)

// where returns the pairs of a dependence whose counters in a row stand in a relation.
func where(m *scop.Model, d *scop.Dependence, row Row, relation string) isl.Map {
	from, to := d.From.Statement, d.To.Statement
	if row[from].Op == expr.Number && row[to].Op == expr.Number && expr.New(relation, row[from], row[to]).Eval(nil) != 0 {
		return d.Pairs
	}
	return d.Pairs.Intersect(m.Compare(from, row[from], relation, to, row[to]))
}

// within returns what is left of some dependences within one iteration of a loop.
func within(m *scop.Model, dependences []*scop.Dependence, row Row) (left []*scop.Dependence) {
	for _, d := range dependences {
		if pairs := where(m, d, row, "=="); !pairs.IsEmpty() {
			left = append(left, &scop.Dependence{From: d.From, To: d.To, Pairs: pairs, IsRelaxed: d.IsRelaxed})
		}
	}
	return left
}

// find returns the first dependence with a pair whose counters stand in a relation, or nil.
func (b *builder) find(dependences []*scop.Dependence, row Row, relation string) *scop.Dependence {
	defer b.ISL.Scope()()
	for _, d := range dependences {
		if !where(b.Model, d, row, relation).IsEmpty() {
			return d
		}
	}
	return nil
}

// against returns a dependence that a loop over a row would reverse, or nil.
func (b *builder) against(dependences []*scop.Dependence, row Row) *scop.Dependence {
	return b.find(binding(dependences), row, ">")
}

// carried returns a dependence between different iterations of a loop, or nil.
func (b *builder) carried(dependences []*scop.Dependence, row Row) *scop.Dependence {
	return b.find(dependences, row, "!=")
}

func keep[T any](list []T, test func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(list), func(item T) bool { return !test(item) })
}

// binding leaves out those among the terms of a reduction.
func binding(dependences []*scop.Dependence) []*scop.Dependence {
	return keep(dependences, func(d *scop.Dependence) bool { return !d.IsRelaxed })
}

// ofSums keeps those among the terms of a floating-point sum.
func ofSums(dependences []*scop.Dependence) []*scop.Dependence {
	return keep(dependences, (*scop.Dependence).IsOfFloatSum)
}

func among(dependences []*scop.Dependence, statements []*scop.Statement) []*scop.Dependence {
	return keep(dependences, func(d *scop.Dependence) bool {
		return slices.Contains(statements, d.From.Statement) && slices.Contains(statements, d.To.Statement)
	})
}

// components groups statements by the cycles of dependences. The groups come in an order that
// keeps all dependences, and otherwise in that of their first statements.
func components(statements []*scop.Statement, dependences []*scop.Dependence) (groups [][]*scop.Statement) {
	reaches := map[[2]*scop.Statement]bool{}
	for _, d := range dependences {
		reaches[[2]*scop.Statement{d.From.Statement, d.To.Statement}] = true
	}
	precedes := func(a, b *scop.Statement) bool { return a == b || reaches[[2]*scop.Statement{a, b}] }
	for _, through := range statements {
		for _, from := range keep(statements, func(s *scop.Statement) bool { return precedes(s, through) }) {
			for _, to := range statements {
				reaches[[2]*scop.Statement{from, to}] = precedes(from, to) || precedes(through, to)
			}
		}
	}
	for left := statements; len(left) > 0; {
		first := left[slices.IndexFunc(left, func(s *scop.Statement) bool {
			comesBefore := func(other *scop.Statement) bool { return precedes(other, s) && !precedes(s, other) }
			return !slices.ContainsFunc(left, comesBefore)
		})]
		groups = append(groups, keep(left, func(s *scop.Statement) bool { return precedes(s, first) }))
		left = keep(left, func(s *scop.Statement) bool { return !precedes(s, first) })
	}
	return groups
}
