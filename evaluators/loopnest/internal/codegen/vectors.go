package codegen

// This file writes inner loops with the vector types of gcc and clang. It takes those with floating-point
// sums, which compilers leave alone, and those with nothing but arithmetic on neighbouring elements.

import (
	"fmt"
	"slices"
	"strings"

	"github.com/attune/attune/evaluators/loopnest/internal/expr"
	"github.com/attune/attune/evaluators/loopnest/internal/scop"
)

// minSums is the fewest vectors of partial sums that hide the latency of an addition.
const minSums = 4

func (l *innerLoop) elementType() expr.Type { return l.instances[0].Target.Type }

func (l *innerLoop) isSum(in instance) bool {
	return in.Terms() != nil && l.ReordersSums && l.motion(in, in.Target) == stays && l.MayHold(in.Statement, in.Target)
}

func (l *innerLoop) canVectorise() bool {
	element := l.elementType()
	if !l.IsVector || !element.IsFloat || l.lanes(element) < 2 {
		return false
	}
	isPlain := true
	for _, in := range l.instances {
		isReduced := l.Reduces && l.isSum(in) && l.isOnlySummed(in)
		if in.Target.Type != element || l.motion(in, in.Target) != toNext && !isReduced {
			return false
		}
		isPlain = isPlain && l.isPlain(in, in.Value)
	}
	return isPlain || slices.ContainsFunc(l.instances, l.isSum)
}

// isOnlySummed reports whether nothing in the loop needs a sum before it is whole.
func (l *innerLoop) isOnlySummed(sum instance) bool {
	element := l.textOf(sum, sum.Target)
	return !slices.ContainsFunc(l.instances, func(in instance) bool {
		return slices.ContainsFunc(in.Accesses(), func(a *scop.Access) bool {
			isUpdate := l.isSum(in) && a.Load.Equal(in.Target)
			return l.textOf(in, a.Load) == element && !isUpdate
		})
	})
}

// isInvariant reports whether a value is the same in all iterations.
func (l *innerLoop) isInvariant(in instance, e *expr.Expr) bool {
	return !e.Contains(func(node *expr.Expr) bool {
		if node.Op == expr.Index {
			return node.Substitute(in.counters).Uses(l.counter.Name)
		}
		return node.Op == expr.Load && l.motion(in, node) != stays
	})
}

// isVectorOperation reports whether C's vectors can do the last step of a value.
func (l *innerLoop) isVectorOperation(in instance, e *expr.Expr) bool {
	isArithmetic := slices.Contains([]string{"+", "-", "*", "/", expr.Negate}, e.Op)
	return e.Type == l.elementType() && (isArithmetic || e.Op == expr.Load && l.motion(in, e) == toNext)
}

// isPlain reports whether no part of a value must be computed lane by lane.
func (l *innerLoop) isPlain(in instance, e *expr.Expr) bool {
	if l.isInvariant(in, e) {
		return true
	}
	isNotPlain := func(arg *expr.Expr) bool { return !l.isPlain(in, arg) }
	return l.isVectorOperation(in, e) && (e.Op == expr.Load || !slices.ContainsFunc(e.Args, isNotPlain))
}

// vectorLoops does all iterations that fill a vector.
func (l *innerLoop) vectorLoops(to *expr.Expr, copies int64) {
	element := l.elementType()
	lanes := l.lanes(element)
	l.align(to)
	unroll := l.Unroll
	// sums has the vectors for each element that is summed, and order those elements.
	sums := map[string][]string{}
	var order []string
	for _, in := range l.instances {
		if target := l.textOf(in, in.Target); l.isSum(in) && !slices.Contains(order, target) {
			order = append(order, target)
			unroll = max(unroll, minSums/copies)
		}
	}
	for _, target := range order {
		for range unroll {
			sums[target] = append(sums[target], l.fresh("sum"))
		}
		l.Line("%s %s = {0};", l.vector(element), strings.Join(sums[target], " = {0}, "))
	}
	for _, vectors := range slices.Compact([]int64{unroll, 1}) {
		name, step := l.counter.Name, vectors*lanes
		l.block(fmt.Sprintf("for (; %s + %d <= %s; %s)", name, step, text(to), increment(name, step)), func() {
			for vector := range vectors {
				l.vectorBody(vector, sums)
			}
		})
	}
	for _, target := range order {
		total := sums[target][0]
		if unroll > 1 {
			l.Line("%s += %s;", total, strings.Join(sums[target][1:], " + "))
		}
		var terms []string
		for lane := range lanes {
			terms = append(terms, fmt.Sprintf("%s[%d]", total, lane))
		}
		l.Line("%s += %s;", l.fixed[target], strings.Join(terms, " + "))
	}
}

// align writes the iterations before the first whose vector store would be aligned.
func (l *innerLoop) align(to *expr.Expr) {
	at := slices.IndexFunc(l.instances, func(in instance) bool { return l.motion(in, in.Target) == toNext })
	if !l.Aligns || at < 0 {
		return
	}
	first := l.instances[at]
	const format = "for (; %s < %s && (__UINTPTR_TYPE__)&%s %% %d != 0; %[1]s++)"
	l.block(fmt.Sprintf(format, l.counter.Name, text(to), l.textOf(first, first.Target), l.VectorBytes), l.scalarBody)
}

// vectorBody writes the iterations of one vector, counted from the loop's counter.
func (l *innerLoop) vectorBody(vector int64, sums map[string][]string) {
	element := l.elementType()
	var instances []instance
	for _, in := range l.instances {
		instances = append(instances, l.later(in, vector*l.lanes(element)))
	}
	it := l.newIteration(instances, &element)
	for _, in := range instances {
		it.loadShared(in)
		if !l.isSum(in) {
			value := it.vectorValue(in, in.Value)
			if l.isInvariant(in, in.Value) {
				value = expr.Binary("-", value, expr.Primary("("+l.vector(element)+"){0}"))
			}
			it.store(in, value.Text)
			continue
		}
		for _, term := range in.Terms() {
			sign := "+"
			if term.IsNegative {
				sign = "-"
			}
			l.Line("%s %s= %s;", sums[l.textOf(in, in.Target)][vector], sign, it.vectorValue(in, term.Expr).Text)
		}
	}
}

// vectorValue writes a vector, or a scalar if that is the same in all lanes.
func (it *iteration) vectorValue(in instance, e *expr.Expr) expr.Code {
	element := *it.vectorOf
	return e.Format(func(node *expr.Expr) (expr.Code, bool) {
		switch {
		case it.isInvariant(in, node):
			return it.lane(in, expr.Convert(node, element), 0), true
		case !it.isVectorOperation(in, node):
			var lanes []string
			for lane := range it.lanes(element) {
				lanes = append(lanes, it.lane(in, expr.Convert(node, element), lane).Text)
			}
			return expr.Primary(fmt.Sprintf("(%s){%s}", it.vector(element), strings.Join(lanes, ", "))), true
		case node.Op != expr.Load:
			return expr.Code{}, false
		case it.nameOf(in, node) != "":
			return expr.Primary(it.nameOf(in, node)), true
		}
		return expr.Unary(it.memory(in, node, "const ")), true
	})
}

// lane writes the scalar value in one lane.
func (it *iteration) lane(in instance, e *expr.Expr, lane int64) expr.Code {
	return it.value(e, it.later(in, lane).counters, func(load *expr.Expr) string {
		name := it.nameOf(in, load)
		if name != "" && it.motion(in, load) != stays {
			return fmt.Sprintf("%s[%d]", name, lane)
		}
		return name
	})
}
