package schedule

// This file finds what may be done with the two innermost loops.

import (
	"maps"
	"slices"

	"github.com/attune/attune/evaluators/loopnest/internal/expr"
	"github.com/attune/attune/evaluators/loopnest/internal/scop"
)

// maxSkew bounds the factor by which an inner loop is skewed, so that the loop around it can be jammed.
const maxSkew = 3

// inner studies a loop over a row that has only statements in it. Some of the wider dependences may also
// be between iterations of the loop around it, which is then to be jammed.
func (b *builder) inner(s scope, wider []*scop.Dependence, row Row) *Inner {
	in := &Inner{Peer: map[*scop.Statement]*scop.Statement{}, inMemory: map[load]bool{}, IsVector: true, IsIndependent: true}
	for _, one := range s.statements {
		in.Peer[one] = s.statements[slices.IndexFunc(s.statements, func(other *scop.Statement) bool {
			differs := func(r Row) bool { return r[one].ISL() != r[other].ISL() }
			return len(one.Loops) == len(other.Loops) && !differs(row) && !slices.ContainsFunc(s.outer, differs)
		})]
	}
	isCarried := func(d *scop.Dependence) bool { return b.carried([]*scop.Dependence{d}, row) != nil }
	for _, d := range wider {
		from, to := in.loadOf(d.From.Statement, d.From.Load), in.loadOf(d.To.Statement, d.To.Load)
		if from != to || isCarried(d) && !isInvariant(d.From, direction(d.From.Statement, s.outer, row)) {
			in.inMemory[from], in.inMemory[to] = true, true
		}
	}
	isReduction := func(d *scop.Dependence) bool { return d.IsRelaxed && in.MayHold(d.From.Statement, d.From.Load) }
	for _, d := range keep(s.dependences, isCarried) {
		if !isReduction(d) {
			b.note(d, "the loop %s is not vectorised", nameOf(s.statements, row))
			in.IsVector = false
			break
		}
		in.Reduces = true
	}
	in.IsIndependent = !slices.ContainsFunc(wider, func(d *scop.Dependence) bool { return !isReduction(d) && isCarried(d) })
	b.Reorders = b.Reorders || in.IsVector && slices.ContainsFunc(ofSums(s.dependences), isCarried)
	return in
}

// isInvariant reports whether an access stays at one element when the counters move in a direction.
func isInvariant(a *scop.Access, step []float64) bool {
	return step != nil && !slices.ContainsFunc(a.Load.Args, func(subscript *expr.Expr) bool {
		return !subscript.IsLinear() || isNotZero(change(a.Statement, subscript, step))
	})
}

func change(s *scop.Statement, index *expr.Expr, step []float64) (sum float64) {
	for depth, factor := range coefficients(s, index) {
		sum += factor * step[depth]
	}
	return sum
}

// jam marks a loop whose body is one inner loop, if unrolling it into that is legal and has a use.
// s is the scope of the outer loop, and inside that of the inner.
func (b *builder) jam(s, inside scope, outer *Node) {
	inner := outer.Body[0]
	if !inner.Inner.IsVector {
		b.skew(s, inside, outer)
		return
	}
	if d := b.against(s.dependences, inner.Row); d != nil {
		b.note(d, "the loop %s is not unrolled into %s", outer.Name, inner.Name)
		return
	}
	jammed := b.inner(inside, s.dependences, inner.Row)
	losesNothing := maps.Equal(jammed.inMemory, inner.Inner.inMemory) && jammed.IsIndependent
	if losesNothing && (jammed.Reduces || b.hasReuse(s, outer.Row, inner.Row)) {
		outer.IsJammed = true
		inner.Inner = jammed
		b.Reorders = b.Reorders || b.find(ofSums(s.dependences), inner.Row, ">") != nil
	}
}

// skew jams a loop into one that is a recurrence, so that the processor has several of those to work on. The inner
// loop is skewed until each of them needs only what the others have found in earlier steps.
func (b *builder) skew(s, inside scope, outer *Node) {
	inner := outer.Body[0]
	var across []*scop.Dependence
	for _, d := range s.dependences {
		across = append(across, &scop.Dependence{From: d.From, To: d.To, Pairs: where(b.Model, d, outer.Row, "!=")})
	}
	for factor := range int64(maxSkew + 1) {
		row := skewed(inner.Row, factor, outer.Row)
		if b.find(across, row, ">=") == nil {
			outer.IsJammed = true
			inner.Row = row
			inner.Inner = b.inner(inside, s.dependences, row)
			return
		}
	}
	inTheWay := b.find(across, skewed(inner.Row, maxSkew, outer.Row), ">=")
	b.note(inTheWay, "the loop %s is not unrolled into %s", outer.Name, inner.Name)
}

// hasReuse reports whether neighbouring iterations of the outer of the last two loops load the same elements.
func (b *builder) hasReuse(s scope, outer, inner Row) bool {
	for _, one := range s.statements {
		step := direction(one, append(slices.Clip(s.outer), inner), outer)
		accesses := one.Accesses()
		for _, a := range accesses {
			isNeighbour := func(other *scop.Access) bool { return other.Load.Name == a.Load.Name && !other.Load.Equal(a.Load) }
			if len(a.Load.Args) > 0 && (isInvariant(a, step) || slices.ContainsFunc(accesses, isNeighbour)) {
				return true
			}
		}
	}
	return false
}

// split cuts a statement's last loop in three, if it is a recurrence only through one element that it reads
// in every iteration and writes in one, as in A[i][j] = f(A[i][j], A[i][k]). Otherwise it returns nil.
func (b *builder) split(s scope, row Row) *Node {
	only := s.statements[0]
	step := direction(only, s.outer, row)
	if len(s.statements) > 1 || step == nil {
		return nil
	}
	d := b.carried(binding(s.dependences), row)
	if d == nil || d.From.IsWrite == d.To.IsWrite {
		return nil
	}
	read := d.From
	if read.IsWrite {
		read = d.To
	}
	dim := slices.IndexFunc(only.Target.Args, func(e *expr.Expr) bool { return isNotZero(change(only, e, step)) })
	if dim < 0 || !isInvariant(read, step) {
		return nil
	}
	gap := expr.New("-", only.Target.Args[dim], read.Load.Args[dim])
	if change(only, gap, step) < 0 {
		gap = expr.New(expr.Negate, gap)
	}
	side := Row{only: expr.New(expr.Min, expr.New(expr.Max, gap, expr.Const(-1)), expr.Const(1))}
	s.dependences = within(b.Model, s.dependences, side)
	if !gap.IsLinear() || b.carried(binding(s.dependences), row) != nil {
		return nil
	}
	return &Node{Loop: &Loop{Name: "side", Row: side, IsSplit: true}, Body: []*Node{b.loop(s, row, -1)}}
}
