package codegen

// This file writes innermost loops. Elements that the loop does not move from stay in variables
// throughout, and others that are used twice do so within an iteration.

import (
	"fmt"
	"slices"
	"strings"

	"github.com/attune/attune/evaluators/loopnest/internal/expr"
	"github.com/attune/attune/evaluators/loopnest/internal/isl"
	"github.com/attune/attune/evaluators/loopnest/internal/schedule"
	"github.com/attune/attune/evaluators/loopnest/internal/scop"
)

// An innerLoop is one as it is written.
type innerLoop struct {
	*generator
	*schedule.Inner
	counter *expr.Expr
	// instances are those of one iteration, in order.
	instances []instance
	// fixed names the variables for the elements that stay, by their text.
	fixed map[string]string
}

// An instance is a statement with values for its counters.
type instance struct {
	*scop.Statement
	counters bindings
}

// innerLoop writes one, with a copy of its body for each set of names.
func (g *generator) innerLoop(n *isl.For, from, to *expr.Expr, copies []bindings) {
	defer g.scope()()
	loop := g.loopOf(n)
	l := &innerLoop{generator: g, Inner: loop.Inner, counter: expr.Named(g.fresh(loop.Name)), fixed: map[string]string{}}
	for _, names := range copies {
		// isl may spell equal counters differently, and equal elements must have equal texts.
		byPeer := map[*scop.Statement]bindings{}
		for _, node := range n.Body {
			call := node.(*isl.Instance)
			s := g.leaves[call.Statement].Statement
			if byPeer[l.Peer[s]] == nil {
				byPeer[l.Peer[s]] = bind("i", call.Args, with(names, n.Counter, l.counter))
			}
			l.instances = append(l.instances, instance{s, byPeer[l.Peer[s]]})
		}
	}
	loads, stores := l.findFixed()
	// gcc drops the mark of independence from a loop whose test has branches.
	if loads == nil && !l.canVectorise() && to.IsLinear() {
		l.markIndependent()
		g.block(fmt.Sprintf("for (long %s = %s; %[1]s < %[3]s; %[1]s++)", l.counter.Name, text(from), text(to)), l.scalarBody)
		return
	}
	// An element may be loaded only if the loop would do so.
	header := ""
	if loads != nil {
		header = fmt.Sprintf("if (%s)", text(expr.New("<", from, to)))
	}
	g.block(header, func() {
		to := g.constant(loop.Name+"_to", to)
		g.lines(loads)
		g.Line("long %s = %s;", l.counter.Name, text(from))
		if l.canVectorise() {
			l.vectorLoops(to, int64(len(copies)))
		} else {
			l.markIndependent()
		}
		g.block(fmt.Sprintf("for (; %s < %s; %[1]s++)", l.counter.Name, text(to)), l.scalarBody)
		g.lines(stores)
	})
}

func (g *generator) lines(lines []string) {
	for _, line := range lines {
		g.Line("%s", line)
	}
}

// markIndependent lets the compiler vectorise the next loop with no test of its own.
func (l *innerLoop) markIndependent() {
	if l.IsVector && l.IsIndependent {
		l.Line("ATTUNE_INDEPENDENT")
	}
}

// later returns the instance so many iterations on.
func (l *innerLoop) later(in instance, iterations int64) instance {
	counters := bindings{}
	for symbol, value := range in.counters {
		counters[symbol] = value.Substitute(bindings{l.counter.Name: plus(l.counter, iterations)})
	}
	return instance{in.Statement, counters}
}

func (l *innerLoop) textOf(in instance, load *expr.Expr) string {
	return l.element(load.Substitute(in.counters))
}

// A motion is how an element moves from one iteration to the next.
type motion int

const (
	stays motion = iota
	toNext
	jumps
)

func motionOf(before, after *expr.Expr) (m motion) {
	for dim, subscript := range before.Args {
		switch change := subtract(after.Args[dim], subscript).Linear(); {
		case change.IsConstant() && change.Constant == 0:
		case change.IsConstant() && change.Constant == 1 && dim == len(before.Args)-1:
			m = toNext
		default:
			return jumps
		}
	}
	return m
}

func (l *innerLoop) motion(in instance, load *expr.Expr) motion {
	return motionOf(load.Substitute(in.counters), load.Substitute(l.later(in, 1).counters))
}

// findFixed names the variables for the elements that stay, and returns the statements that load and store them.
func (l *innerLoop) findFixed() (loads, stores []string) {
	for _, in := range l.instances {
		for _, a := range in.Accesses() {
			if a.IsConditional || l.motion(in, a.Load) != stays || !l.MayHold(in.Statement, a.Load) {
				continue
			}
			element := l.textOf(in, a.Load)
			if v := l.Variable(a.Load.Name); len(v.Dims) == 0 && !v.IsExposed {
				l.fixed[element] = element
			} else if l.fixed[element] == "" {
				l.fixed[element] = l.fresh(a.Load.Name + "_at")
				loads = append(loads, fmt.Sprintf("%s %s = %s;", a.Load.Type.Name, l.fixed[element], element))
			}
			store := fmt.Sprintf("%s = %s;", element, l.fixed[element])
			if a.IsWrite && l.fixed[element] != element && !slices.Contains(stores, store) {
				stores = append(stores, store)
			}
		}
	}
	return loads, stores
}

// An iteration is the body of a loop as it is written, on single elements or on vectors.
type iteration struct {
	*innerLoop
	// vectorOf is the type of the vectors' elements, if it has vectors.
	vectorOf *expr.Type
	// held names the variables that have the latest values of some elements, by their text.
	held map[string]string
	// uses and writes count what is still to come for each element that may be held.
	uses, writes map[string]int
}

func (l *innerLoop) newIteration(instances []instance, vectorOf *expr.Type) *iteration {
	it := &iteration{l, vectorOf, map[string]string{}, map[string]int{}, map[string]int{}}
	for _, in := range instances {
		for _, a := range in.Accesses() {
			if it.mayHold(in, a.Load) {
				it.uses[l.textOf(in, a.Load)]++
			}
		}
		it.writes[l.textOf(in, in.Target)]++
	}
	return it
}

func (it *iteration) mayHold(in instance, load *expr.Expr) bool {
	m := it.motion(in, load)
	isWhole := it.vectorOf == nil || m == toNext && load.Type == *it.vectorOf
	return m != stays && isWhole && it.MayHold(in.Statement, load)
}

// nameOf returns the variable that has an element, or "".
func (it *iteration) nameOf(in instance, load *expr.Expr) string {
	if !it.MayHold(in.Statement, load) {
		return ""
	}
	if name := it.fixed[it.textOf(in, load)]; name != "" {
		return name
	}
	return it.held[it.textOf(in, load)]
}

// memory writes an element, or the vector that begins with it.
func (it *iteration) memory(in instance, load *expr.Expr, qualifier string) string {
	if it.vectorOf == nil {
		return it.textOf(in, load)
	}
	return fmt.Sprintf("*(%s%s *)&%s", qualifier, it.vector(*it.vectorOf), it.textOf(in, load))
}

func (it *iteration) hold(in instance, load *expr.Expr, value string) string {
	cType := load.Type.Name
	if it.vectorOf != nil {
		cType = it.vector(load.Type)
	}
	name := it.fresh(strings.TrimRight(load.Name, "_") + "_at")
	it.Line("const %s %s = %s;", cType, name, value)
	it.held[it.textOf(in, load)] = name
	return name
}

// loadShared holds each element that an instance reads, if a later one uses it too.
func (it *iteration) loadShared(in instance) {
	accesses := keepAccesses(in, func(a *scop.Access) bool { return it.mayHold(in, a.Load) })
	for _, a := range accesses {
		it.uses[it.textOf(in, a.Load)]--
	}
	for _, a := range accesses {
		element := it.textOf(in, a.Load)
		if !a.IsWrite && !a.IsConditional && it.uses[element] > 0 && it.held[element] == "" && !a.Load.Equal(in.Target) {
			it.hold(in, a.Load, it.memory(in, a.Load, "const "))
		}
	}
}

func keepAccesses(in instance, test func(*scop.Access) bool) []*scop.Access {
	return slices.DeleteFunc(in.Accesses(), func(a *scop.Access) bool { return !test(a) })
}

// store writes a value to an instance's target: to a variable if that is used again, and to memory the last time.
func (it *iteration) store(in instance, value string) {
	element := it.textOf(in, in.Target)
	it.writes[element]--
	mayHold := it.mayHold(in, in.Target)
	if mayHold && it.uses[element] > 0 {
		value = it.hold(in, in.Target, value)
	}
	if !mayHold || it.writes[element] == 0 {
		it.Line("%s = %s;", it.memory(in, in.Target, ""), value)
	}
}

func (l *innerLoop) scalarBody() {
	it := l.newIteration(l.instances, nil)
	for _, in := range l.instances {
		it.loadShared(in)
		write := func(e *expr.Expr) expr.Code {
			return l.value(e, in.counters, func(load *expr.Expr) string { return it.nameOf(in, load) })
		}
		element := l.textOf(in, in.Target)
		if it.held[element] == "" && it.uses[element] == 0 {
			l.assignment(in.Statement, write)
		} else {
			it.store(in, write(in.Value).Text)
		}
	}
}
