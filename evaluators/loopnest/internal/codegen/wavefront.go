package codegen

// This file shares a loop over rows of tiles, in which a tile depends on those before it in its own row and
// in earlier rows. Threads take the rows in turn, and each stays behind the row above, so that the tiles at
// work form a wavefront. No barrier is needed, and so a few rows are enough to keep all threads busy.

import (
	"slices"

	"github.com/attune/attune/evaluators/loopnest/internal/expr"
	"github.com/attune/attune/evaluators/loopnest/internal/isl"
	"github.com/attune/attune/evaluators/loopnest/internal/schedule"
)

// waitMacro waits until the row above has ended, or has passed a tile. The rows end in their order.
const waitMacro = `#if defined _OPENMP && (defined __unix__ || defined __APPLE__)
#define ATTUNE_WAIT(rows_done, row, passed, tile) \
  while (__atomic_load_n(&rows_done, __ATOMIC_ACQUIRE) < (row) && __atomic_load_n(passed, __ATOMIC_ACQUIRE) < (tile)) \
    __extension__({ extern int sched_yield(void); sched_yield(); })
#else
#define ATTUNE_WAIT(rows_done, row, passed, tile) \
  while (__atomic_load_n(&rows_done, __ATOMIC_ACQUIRE) < (row) && __atomic_load_n(passed, __ATOMIC_ACQUIRE) < (tile)) {}
#endif`

// A wavefront has the names with which the threads tell each other how far they are.
type wavefront struct {
	// along is the loop over the tiles of a row.
	along *schedule.Loop
	// rowsDone counts the rows that have ended, and row is the number of the one at hand.
	rowsDone, row string
	// own and above point to the last tile that this row, and the one before it, have passed. A row
	// has passed a tile once that and all tiles before it are done, in this row and in all earlier ones.
	own, above string
}

// isAllIn reports whether everything in some nodes lies in a loop. isl leaves out one that runs only once.
func (g *generator) isAllIn(loop *schedule.Loop, nodes []isl.Node) bool {
	return !slices.ContainsFunc(nodes, func(node isl.Node) bool {
		switch n := node.(type) {
		case *isl.For:
			return g.loopOf(n) != loop
		case *isl.If:
			return !g.isAllIn(loop, n.Then) || !g.isAllIn(loop, n.Else)
		}
		return true
	})
}

// shareRows writes the loop over the rows.
func (g *generator) shareRows(n *isl.For, from, to *expr.Expr, names bindings) {
	const noTile = "-__LONG_MAX__"
	loop := g.loopOf(n)
	w := &wavefront{along: loop.Wavefront, rowsDone: g.fresh("rows_done")}
	// No more rows are at work than there are threads. Each has a line of the cache.
	passed := g.fresh("passed")
	g.Line("long %s = 0, %s[%d][%d];", w.rowsDone, passed, g.Threads, lineBytes/4)
	g.count("thread", expr.Const(0), expr.Const(int64(g.Threads)), 1, func(thread *expr.Expr) {
		g.Line("%s[%s][0] = %s;", passed, thread.Name, noTile)
	})
	g.Line("ATTUNE_OMP(omp parallel for num_threads(%d) schedule(static, 1))", g.Threads)
	g.count(loop.Name, from, to, n.Step, func(counter *expr.Expr) {
		w.row = g.define("const long", "row", expr.New("/", subtract(counter, from), expr.Const(n.Step))).Name
		w.own = g.fresh("own")
		w.above = g.fresh("above")
		g.Line("long *const %s = %s[%s %% %d];", w.own, passed, w.row, g.Threads)
		g.Line("long *const %s = %s[(%s + %d) %% %d];", w.above, passed, w.row, g.Threads-1, g.Threads)

		g.inParallel, g.wavefront = true, w
		g.nodes(n.Body, with(names, n.Counter, counter))
		g.inParallel, g.wavefront = false, nil

		g.waitFor("__LONG_MAX__", w)
		g.Line("__atomic_store_n(%s, %s, __ATOMIC_RELAXED);", w.own, noTile)
		g.Line("__atomic_store_n(&%s, %s + 1, __ATOMIC_RELEASE);", w.rowsDone, w.row)
	})
}

// beginTile does nothing unless a loop is that along the rows of a wavefront. Since isl may spread
// a tile over two loops, it has been passed only when a later one begins.
func (g *generator) beginTile(loop *schedule.Loop, tile, tiles *expr.Expr) {
	w := g.wavefront
	if w == nil || w.along != loop {
		return
	}
	before := text(plus(tile, -1))
	g.waitFor(before, w)
	g.Line("__atomic_store_n(%s, %s, __ATOMIC_RELEASE);", w.own, before)
	// Close behind the row above, a thread would have to take each line from another core's cache.
	distance := expr.New("/", tiles, expr.Const(4*int64(g.Threads)))
	g.waitFor(text(add(tile, distance)), w)
}

func (g *generator) waitFor(tile string, w *wavefront) {
	g.Line("ATTUNE_WAIT(%s, %s, %s, %s);", w.rowsDone, w.row, w.above, tile)
}
