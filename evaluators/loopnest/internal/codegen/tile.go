package codegen

// This file writes the register tile of a contraction.

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/attune/attune/evaluators/loopnest/internal/expr"
)

// A registerTile is one as it is written.
type registerTile struct {
	*contraction
	// box has its iterations of I and J.
	box map[int]span
	// left and right name its panels, and sums its vectors by row.
	left, right string
	sums        [][]string
	// In the span all, each of its elements gets a term. In the span some, which holds that, any may.
	all, some span
	// cuts has the bounds that the sum's counter is in.
	cuts []*expr.Expr
}

func (c *contraction) registerTile(i, j *expr.Expr) {
	t := &registerTile{contraction: c, box: map[int]span{c.I: {i, plus(i, c.width[c.I])}, c.J: {j, plus(j, c.width[c.J])}}}
	t.skipUnless(t.corners(t.TargetBounds, t.box, expr.Max))
	t.findSpans()
	t.left, t.right = t.fresh("a"), t.fresh("b")
	t.Line("const %s *%s = %s;", t.element.Name, t.left, t.panelAt(t.I, i, expr.Const(0)))
	t.Line("const %s *%s = %s;", t.element.Name, t.right, t.panelAt(t.J, j, expr.Const(0)))

	conditions := t.corners(t.TargetBounds, t.box, expr.Min)
	for _, side := range []int{t.I, t.J} {
		conditions = append(conditions, expr.New("<=", t.box[side].to, t.current[side].to))
	}
	if t.cuts != nil {
		conditions = append(conditions, expr.New("==", t.all.length(), t.some.length()))
	}
	if !t.isContiguous(t.statement.Target, t.J) {
		t.multiply()
		t.storeElements()
		return
	}
	isWhole := t.define("const int", "whole", expr.All(conditions...))
	t.block("if ("+isWhole.Name+")", func() {
		for row := range t.Rows {
			t.Line("__builtin_prefetch(&%s, 1);", t.target(expr.Const(row), expr.Const(t.width[t.J]-1)))
		}
	})
	t.multiply()
	t.Line("if (%s) {", isWhole.Name)
	t.eachSum(func(row, column int64, sum string) {
		t.Line("*(%s *)&%s += %s;", t.vector(t.element), t.target(expr.Const(row), expr.Const(column)), sum)
	})
	t.Line("} else {")
	t.storeElements()
	t.Line("}")
}

func (t *registerTile) findSpans() {
	k := expr.CounterName(t.k())
	t.all, t.some = t.current[t.k()], t.current[t.k()]
	t.cuts = slices.DeleteFunc(slices.Clone(t.Bounds), func(bound *expr.Expr) bool { return !bound.Uses(k) })
	if len(t.cuts) == 0 {
		t.cuts = nil
		return
	}
	narrowed := func(op string) span {
		s := t.current[t.k()]
		for _, bound := range t.cuts {
			rest := t.corner(bound.Substitute(bindings{k: expr.Const(0)}), t.box, op)
			if bound.Linear().Factors[k] > 0 {
				s.from = expr.New(expr.Max, s.from, expr.New(expr.Negate, rest))
			} else {
				s.to = expr.New(expr.Min, s.to, plus(rest, 1))
			}
		}
		return s
	}
	some, all := narrowed(expr.Max), narrowed(expr.Min)
	t.some = span{t.constant("some_from", some.from), t.constant("some_to", some.to)}
	t.skipUnless([]*expr.Expr{expr.New("<", t.some.from, t.some.to)})
	t.all.from = t.constant("all_from", expr.New(expr.Min, all.from, t.some.to))
	t.all.to = t.constant("all_to", expr.New(expr.Max, all.to, t.all.from))
}

func (t *registerTile) target(row, column *expr.Expr) string {
	counters := maps.Clone(t.outer)
	counters[expr.CounterName(t.I)] = add(t.box[t.I].from, row)
	counters[expr.CounterName(t.J)] = add(t.box[t.J].from, column)
	return t.generator.element(t.statement.Target.Substitute(counters))
}

func (t *registerTile) eachSum(visit func(row, column int64, sum string)) {
	for row, vectors := range t.sums {
		for vector, sum := range vectors {
			visit(int64(row), int64(vector)*t.lanes(t.element), sum)
		}
	}
}

// stepOf returns the place in a panel of an iteration of the first sum.
func (t *registerTile) stepOf(k *expr.Expr) *expr.Expr {
	return multiply(subtract(k, t.current[t.k()].from), t.stepsPerK)
}

// multiply declares the sums, and adds the terms that all of them get.
func (t *registerTile) multiply() {
	vector := t.vector(t.element)
	for row := range t.Rows {
		var names []string
		for column := range t.Vectors {
			names = append(names, t.fresh(fmt.Sprintf("sum%d_%d", row, column)))
		}
		t.sums = append(t.sums, names)
		t.Line("%s %s = {0};", vector, strings.Join(names, " = {0}, "))
	}
	first, end := t.constant("first", t.stepOf(t.all.from)), t.constant("last", t.stepOf(t.all.to))
	t.Line("#pragma GCC unroll 2")
	t.count("step", first, end, 1, func(step *expr.Expr) {
		var operands []string
		for column := range t.Vectors {
			operands = append(operands, t.fresh(fmt.Sprint("b", column)))
			at := plus(times(step, t.width[t.J]), column*t.lanes(t.element))
			t.Line("const %s %s = *(const %[1]s *)&%[3]s[%s];", vector, operands[column], t.right, text(at))
		}
		t.eachSum(func(row, column int64, sum string) {
			t.Line("%s += %s[%s] * %s;", sum, t.left, text(plus(times(step, t.Rows), row)), operands[column/t.lanes(t.element)])
		})
	})
}

// storeElements is for a tile that an edge or a bound cuts. It adds the terms that only some
// elements get, and stores those that the statement has.
func (t *registerTile) storeElements() {
	tile := t.fresh("sums")
	t.Line("%s %s[%d][%d];", t.element.Name, tile, t.Rows, t.width[t.J])
	t.eachSum(func(row, column int64, sum string) {
		t.Line("*(%s *)&%s[%d][%d] = %s;", t.vector(t.element), tile, row, column, sum)
	})
	filled := func(side int) *expr.Expr {
		return expr.New(expr.Min, expr.Const(t.width[side]), subtract(t.current[side].to, t.box[side].from))
	}
	rows, columns := t.constant("rows", filled(t.I)), t.constant("columns", filled(t.J))
	t.count("row", expr.Const(0), rows, 1, func(row *expr.Expr) {
		t.count("column", expr.Const(0), columns, 1, func(column *expr.Expr) {
			at := map[int]span{t.I: point(add(t.box[t.I].from, row)), t.J: point(add(t.box[t.J].from, column))}
			t.skipUnless(t.corners(t.TargetBounds, at, expr.Min))
			sum := fmt.Sprintf("%s[%s][%s]", tile, row.Name, column.Name)
			if t.cuts != nil {
				t.addFringe(span{t.some.from, t.all.from}, at, sum, row, column)
				t.addFringe(span{t.all.to, t.some.to}, at, sum, row, column)
			}
			t.Line("%s += %s;", t.target(row, column), sum)
		})
	})
}

func (t *registerTile) addFringe(fringe span, at map[int]span, sum string, row, column *expr.Expr) {
	t.count(t.name(t.k()), fringe.from, fringe.to, 1, func(k *expr.Expr) {
		at[t.k()] = point(k)
		t.skipUnless(t.corners(t.cuts, at, expr.Min))
		t.count("step", t.stepOf(k), t.stepOf(plus(k, 1)), 1, func(step *expr.Expr) {
			left, right := add(times(step, t.Rows), row), add(times(step, t.width[t.J]), column)
			t.Line("%s += %s[%s] * %s[%s];", sum, t.left, text(left), t.right, text(right))
		})
	})
}
