package scop

import (
	"slices"

	"github.com/attune/attune/evaluators/loopnest/internal/expr"
)

// maxSubstituted bounds the product of the nodes in a value and in its use, so that a chain of scalars stays small.
const maxSubstituted = 5000

// SubstituteScalars removes each scalar that only names a value within a loop, as in
// a = A[i][k], by putting the value where the scalar is read. Compilers compute it once again.
func (r *Region) SubstituteScalars() {
	for _, v := range r.Variables {
		writes := func(s *Statement) bool { return s.Target.Name == v.Name }
		at := slices.IndexFunc(r.Statements, writes)
		if len(v.Dims) > 0 || v.IsLive || at < 0 || slices.ContainsFunc(r.Statements[at+1:], writes) || !r.canSubstitute(at) {
			continue
		}
		value := expr.Convert(r.Statements[at].Value, v.Type)
		r.Statements = slices.Delete(r.Statements, at, at+1)
		for i, s := range r.Statements {
			r.Statements[i] = s.RewriteLoads(func(load *expr.Expr) *expr.Expr {
				if load.Name == v.Name {
					return value
				}
				return load
			})
		}
	}
}

// canSubstitute reports whether each read of a statement's scalar follows it in the same iteration,
// while all that it has read is unchanged.
func (r *Region) canSubstitute(at int) bool {
	definition := r.Statements[at]
	name := definition.Target.Name
	depth := len(definition.Loops)
	isCostly := definition.Value.Contains(func(e *expr.Expr) bool { return e.Op == expr.Call || e.Op == "/" })
	for i, use := range r.Statements {
		if !use.reads(name) {
			continue
		}
		conditions := definition.Conditions
		isWithin := len(use.Conditions) >= len(conditions) && slices.Equal(use.Conditions[:len(conditions)], conditions)
		if i <= at || depth == 0 || !isWithin || use.Value.Size()*definition.Value.Size() > maxSubstituted {
			return false
		}
		between := r.Statements[at:i]
		// In a deeper loop, the use and the statements after it also run between the two.
		if len(use.Loops) > depth {
			isOutside := func(s *Statement) bool { return !slices.Contains(s.Loops, use.Loops[depth]) }
			between = slices.Concat(between, slices.DeleteFunc(slices.Clone(r.Statements), isOutside))
		}
		changesValue := func(s *Statement) bool { return definition.reads(s.Target.Name) }
		if slices.ContainsFunc(between, changesValue) || isCostly && len(use.Loops) > depth {
			return false
		}
	}
	return len(r.Statements) > 1
}
