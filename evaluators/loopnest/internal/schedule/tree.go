// Package schedule derives the variants of a region: trees of loops in which the statements may run.
//
// A variant starts from times for all instances, either as written or from isl's scheduler. The dimensions
// of those times are called rows. Loops are then made of the rows from the outside in, as by Allen and
// Kennedy: statements that no cycle of dependences ties together may part, and any row may come next that
// no remaining dependence runs against. A model of strides chooses among those, and isl tests each step.
package schedule

import (
	"slices"

	"github.com/attune/attune/evaluators/loopnest/internal/expr"
	"github.com/attune/attune/evaluators/loopnest/internal/scop"
)

// A Variant is a way to run a region, with its tile sizes and unroll factors still open.
type Variant struct {
	Name string
	*scop.Model
	Tree []*Node
	// Expansions says which variables have been given more dimensions.
	Expansions []string
	// Obstacles has, for each statement, what could not be done and which dependence forbade it.
	Obstacles map[*scop.Statement][]string
	// Reorders says that it adds up some floating-point sum in another order.
	Reorders bool
	// Cycles is the model's rough estimate.
	Cycles float64

	// isSimple says that it has neither tiles nor a schedule of isl's.
	isSimple bool
}

// A Row gives each statement's instances a counter.
type Row map[*scop.Statement]*expr.Expr

// A Node is a loop with a body, or else a leaf: one instance of a statement or, with a
// Contraction, all its instances that the loops around it leave.
type Node struct {
	*Loop
	Body []*Node

	Statement   *scop.Statement
	Contraction *Contraction
}

// A Loop counts through a row.
type Loop struct {
	Name string
	Row  Row
	// Tile names the parameter with the size of the row's tiles, if the loop counts those.
	Tile string
	// Wavefront is the next loop over tiles, if threads can share this one only by staying behind each other in that.
	Wavefront *Loop
	// IsSplit says that the row has just three values, each of which gets code of its own.
	IsSplit bool
	// IsParallel says that threads may share its iterations, and that there is enough work for that.
	IsParallel bool
	// IsJammed says that its body is one inner loop, into which its iterations may be unrolled.
	IsJammed bool
	// Inner is set if its body has no loop.
	Inner *Inner
}

// The parameters with the sizes of tiles.
const (
	TileOuter  = "T_outer"
	TileMiddle = "T_middle"
	TileInner  = "T_inner"
	// TileBlock is for all the loops of a contraction that has dependences.
	TileBlock = "T_block"
)

// Counter returns a statement's value of the loop's counter, given the sizes of tiles.
func (l *Loop) Counter(s *scop.Statement, tiles expr.Values) *expr.Expr {
	counter := l.Row[s]
	if l.Tile != "" {
		counter = expr.New(expr.FloorDiv, counter, expr.Const(tiles[l.Tile]))
	}
	return counter
}

// Inner tells what may be done with a loop that has only statements in it. If the loop around
// it is jammed, it holds for that too.
type Inner struct {
	// IsVector says that neighbouring iterations may run in step, with a sum for each if Reduces.
	IsVector, Reduces bool
	// IsIndependent says that its iterations may run in any order, apart from what is kept in registers.
	IsIndependent bool
	// Peer has, for each statement, the first whose counters always equal its own.
	Peer map[*scop.Statement]*scop.Statement
	// inMemory has the loads that may meet others with different subscripts.
	inMemory map[load]bool
}

// A load is all those with the same subscripts among some peers.
type load struct {
	peer    *scop.Statement
	element string
}

func (in *Inner) loadOf(s *scop.Statement, e *expr.Expr) load {
	return load{in.Peer[s], scop.Tuple(e.Name, e.Args...)}
}

// MayHold reports whether an element may stay in a register: through one iteration or, if its
// subscripts do not change, through the whole loop.
func (in *Inner) MayHold(s *scop.Statement, e *expr.Expr) bool {
	isLinear := !slices.ContainsFunc(e.Args, func(subscript *expr.Expr) bool { return !subscript.IsLinear() })
	return isLinear && !in.inMemory[in.loadOf(s, e)]
}

// Walk visits each leaf, with the loops around it from the outside in.
func (v *Variant) Walk(visit func(leaf *Node, loops []*Loop)) { walk(v.Tree, nil, visit) }

func walk(nodes []*Node, loops []*Loop, visit func(*Node, []*Loop)) {
	for _, n := range nodes {
		if n.Loop == nil {
			visit(n, loops)
		} else {
			walk(n.Body, append(slices.Clip(loops), n.Loop), visit)
		}
	}
}
