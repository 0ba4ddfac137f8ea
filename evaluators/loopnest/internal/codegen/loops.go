package codegen

// This file writes the loops that isl has built.

import (
	"cmp"
	"slices"

	"github.com/attune/attune/evaluators/loopnest/internal/expr"
	"github.com/attune/attune/evaluators/loopnest/internal/isl"
	"github.com/attune/attune/evaluators/loopnest/internal/schedule"
	"github.com/attune/attune/evaluators/loopnest/internal/scop"
)

// nodes writes some. names has the generated code's own for isl's counters.
func (g *generator) nodes(nodes []isl.Node, names bindings) {
	for _, node := range nodes {
		switch n := node.(type) {
		case *isl.For:
			g.loop(n, names)
		case *isl.If:
			g.Line("if (%s) {", text(n.Condition.Substitute(names)))
			g.nodes(n.Then, names)
			if n.Else != nil {
				g.Line("} else {")
				g.nodes(n.Else, names)
			}
			g.Line("}")
		case *isl.Instance:
			if l := g.leaves[n.Statement]; l.Contraction != nil {
				g.block("", func() { g.contraction(l, bind("tile", n.Args, names)) })
			} else {
				counters := bind("i", n.Args, names)
				g.assignment(l.Statement, func(e *expr.Expr) expr.Code { return g.value(e, counters, nil) })
			}
		}
	}
}

// bind gives the symbols that are named by a letter and a number the values of some arguments.
func bind(letter string, args []*expr.Expr, names bindings) bindings {
	values := bindings{}
	for i, symbol := range scop.Symbols(letter, len(args)) {
		values[symbol.Name] = args[i].Substitute(names)
	}
	return values
}

// assignment writes a statement, with a compound operator if it has one.
func (g *generator) assignment(s *scop.Statement, write func(*expr.Expr) expr.Code) {
	if v := s.Value; slices.Contains([]string{"+", "-", "*", "/"}, v.Op) && v.Args[0].Equal(s.Target) {
		g.Line("%s %s= %s;", write(s.Target).Text, v.Op, write(v.Args[1]).Text)
	} else {
		g.Line("%s = %s;", write(s.Target).Text, write(v).Text)
	}
}

// loopOf returns the tree's loop that one of isl's stands for. One of isl's own has no properties.
func (g *generator) loopOf(n *isl.For) *schedule.Loop {
	return cmp.Or(g.labelled[n.Label], &schedule.Loop{Name: "offset"})
}

func (g *generator) loop(n *isl.For, names bindings) {
	loop := g.loopOf(n)
	from, to := n.Low.Substitute(names), plus(n.High.Substitute(names), 1)
	if g.isInner(n) {
		g.innerLoop(n, from, to, []bindings{names})
		return
	}
	if inner, ok := n.Body[0].(*isl.For); ok && loop.IsJammed && g.Jam > 1 && len(n.Body) == 1 && g.canJam(n, inner) {
		g.jam(n, inner, names)
		return
	}
	if g.shared[loop] && loop.Wavefront != nil && g.isAllIn(loop.Wavefront, n.Body) {
		g.block("", func() { g.shareRows(n, from, to, names) })
		return
	}
	g.share(loop, func() {
		g.count(loop.Name, from, to, n.Step, func(counter *expr.Expr) {
			g.beginTile(loop, counter, subtract(to, from))
			g.nodes(n.Body, with(names, n.Counter, counter))
		})
	})
}

// share writes a loop, for threads if they are to share it.
func (g *generator) share(loop *schedule.Loop, write func()) {
	if !g.shared[loop] || loop.Wavefront != nil {
		write()
		return
	}
	g.Line("ATTUNE_OMP(omp parallel for num_threads(%d) schedule(%s))", g.Threads, g.Schedule)
	g.inParallel = true
	write()
	g.inParallel = false
}

// isInner reports whether a loop is just as the tree's [schedule.Inner] takes it to be.
func (g *generator) isInner(n *isl.For) bool {
	return g.loopOf(n).Inner != nil && n.Step == 1 && !slices.ContainsFunc(n.Body, func(node isl.Node) bool {
		instance, ok := node.(*isl.Instance)
		return !ok || !isLinearIn(instance, n.Counter)
	})
}

func isLinearIn(instance *isl.Instance, counter string) bool {
	next := bindings{counter: plus(expr.Named(counter), 1)}
	return !slices.ContainsFunc(instance.Args, func(arg *expr.Expr) bool {
		return !subtract(arg.Substitute(next), arg).Linear().IsConstant()
	})
}

func (g *generator) canJam(outer, inner *isl.For) bool {
	return outer.Step == 1 && g.isInner(inner) && !slices.ContainsFunc(inner.Body, func(node isl.Node) bool {
		return !isLinearIn(node.(*isl.Instance), outer.Counter)
	})
}

// jam unrolls a loop into the one within it.
func (g *generator) jam(outer, inner *isl.For, names bindings) {
	loop := g.loopOf(outer)
	from, to := outer.Low.Substitute(names), plus(outer.High.Substitute(names), 1)
	g.share(loop, func() {
		g.count(loop.Name, from, plus(to, 1-g.Jam), g.Jam, func(first *expr.Expr) {
			var copies []bindings
			for offset := range g.Jam {
				copies = append(copies, with(names, outer.Counter, plus(first, offset)))
			}
			if inner.Low.Uses(outer.Counter) || inner.High.Uses(outer.Counter) {
				g.jamSlanted(outer, inner, copies)
			} else {
				g.innerLoop(inner, inner.Low.Substitute(names), plus(inner.High.Substitute(names), 1), copies)
			}
		})
	})
	rest := expr.New("%", expr.New(expr.Max, subtract(to, from), expr.Const(0)), expr.Const(g.Jam))
	g.count(loop.Name, subtract(to, rest), to, 1, func(counter *expr.Expr) {
		g.nodes(outer.Body, with(names, outer.Counter, counter))
	})
}

// jamSlanted is for copies of an inner loop that differ in their bounds. They run together where all
// of them run, and each alone before and after that.
func (g *generator) jamSlanted(outer, inner *isl.For, copies []bindings) {
	first := copies[0][outer.Counter]
	eachCopy := func(body func(from, to *expr.Expr, names bindings)) {
		g.count(g.loopOf(outer).Name, first, plus(first, g.Jam), 1, func(counter *expr.Expr) {
			names := with(copies[0], outer.Counter, counter)
			body(inner.Low.Substitute(names), plus(inner.High.Substitute(names), 1), names)
		})
	}
	alone := func(from, to *expr.Expr, names bindings) {
		g.count(g.loopOf(inner).Name, from, to, 1, func(counter *expr.Expr) {
			g.nodes(inner.Body, with(names, inner.Counter, counter))
		})
	}
	begin := g.define("long", "begin", inner.Low.Substitute(copies[0]))
	end := g.define("long", "end", plus(inner.High.Substitute(copies[0]), 1))
	eachCopy(func(from, to *expr.Expr, _ bindings) {
		g.narrow(begin, expr.Max, from)
		g.narrow(end, expr.Min, to)
	})
	g.narrow(end, expr.Max, begin)
	eachCopy(func(from, to *expr.Expr, names bindings) { alone(from, expr.New(expr.Min, to, begin), names) })
	g.innerLoop(inner, begin, end, copies)
	eachCopy(func(_, to *expr.Expr, names bindings) { alone(end, to, names) })
}

// narrow gives a variable the smaller, or the larger, of itself and an index.
func (g *generator) narrow(variable *expr.Expr, op string, index *expr.Expr) {
	g.Line("%s = %s;", variable.Name, text(expr.New(op, variable, index)))
}
