package emit

import (
	"fmt"
	"slices"
	"strings"

	"github.com/attune/attune/evaluators/loopnest/internal/model"
	"github.com/attune/attune/evaluators/loopnest/internal/nest"
)

// A kernel is the function of one register tile. It runs the inner loop n_ times.
type kernel struct {
	*program
	*text
	// sizes is by outer loop.
	sizes []int
	// held names the variables that hold elements, within one block.
	held  map[element]string
	names int
}

// An instance is one copy of the assignment: its offset in each loop, and its lanes.
type instance struct {
	at    []int
	lanes int
}

// An element is one, or a vector of them, at an offset from a stream's pointer.
type element struct {
	*stream
	offset, lanes int
}

// kernel writes the function for a register tile once, and returns its name.
func (p *program) kernel(sizes []int) string {
	shape := []string{}
	params := []string{"long n_"}
	for _, loop := range slices.Sorted(slices.Values(p.Outer())) {
		shape = append(shape, fmt.Sprint(sizes[loop]))
	}
	name := "tile" + strings.Join(shape, "x") + "_"
	if p.written[name] {
		return name
	}
	p.written[name] = true
	for _, s := range p.streams {
		if s.Array == p.Write.Array {
			params = append(params, p.Real+" *"+s.name)
		} else {
			params = append(params, "const "+p.Real+" *restrict "+s.name)
		}
	}
	for _, a := range p.Params {
		if a.Dims == nil {
			params = append(params, p.Real+" "+a.Name)
		}
	}
	k := &kernel{program: p, text: &p.kernels, sizes: sizes}
	k.Line("static inline void %s(%s) {", name, strings.Join(params, ", "))
	switch {
	case !p.Accumulates:
		k.loops(k.assign)
	case p.Vector == p.Inner():
		k.dotProducts()
	default:
		k.outerProducts()
	}
	k.Line("}")
	k.Line("")
	return name
}

// instances returns those of one step, in the order of the loops. The vectorised
// loop comes last, so that few operands are live at once.
func (k *kernel) instances(inner []model.Span) []instance {
	all := []instance{{make([]int, len(k.Loops)), 1}}
	order := slices.DeleteFunc(slices.Clone(k.Order), func(loop int) bool { return loop == k.Vector })
	if k.Vector >= 0 {
		order = append(order, k.Vector)
	}
	for _, loop := range order {
		spans := model.Spans(k.sizes[loop], 1)
		if loop == k.Inner() {
			spans = inner
		} else if loop == k.Vector {
			spans = model.Spans(k.sizes[loop], k.Lanes())
		}
		var grown []instance
		for _, inst := range all {
			for _, span := range spans {
				grown = append(grown, instance{slices.Clone(inst.at), max(inst.lanes, span.Width)})
				grown[len(grown)-1].at[loop] = span.At
			}
		}
		all = grown
	}
	return all
}

func (k *kernel) element(r *nest.Ref, inst instance) element {
	s := k.streamOf(r)
	e := element{s, r.Constant - s.Constant, 1}
	for loop, stride := range s.strides {
		e.offset += stride * inst.at[loop]
		if loop == k.Vector && stride != 0 {
			e.lanes = inst.lanes
		}
	}
	return e
}

func (k *kernel) index(e element) sum {
	return sum{}.plus(e.strides[k.Inner()], k.Loops[k.Inner()].Name).plus(e.offset, "")
}

func (k *kernel) memory(e element) string {
	text := fmt.Sprintf("%s[%s]", e.name, k.index(e))
	if e.lanes == 1 {
		return text
	} else if e.Array != k.Write.Array {
		return fmt.Sprintf("*(const %s *)&%s", k.typeOf(e.lanes), text)
	}
	return fmt.Sprintf("*(%s *)&%s", k.typeOf(e.lanes), text)
}

func (k *kernel) declare(prefix string, lanes int, value string) string {
	k.names++
	name := fmt.Sprintf("%s%d_", strings.ToLower(strings.TrimSuffix(prefix, "_")), k.names)
	k.Line("%s %s = %s;", k.typeOf(lanes), name, value)
	return name
}

func (k *kernel) hold(e element) string {
	if k.held[e] == "" {
		k.held[e] = k.declare(e.Array.Name+"_at", e.lanes, k.memory(e))
	}
	return k.held[e]
}

// value loads each element once in a block, unless the nest writes its array.
func (k *kernel) value(inst instance) string {
	vector := inst.lanes == 1
	text := expression(k.Value, func(r *nest.Ref) string {
		e := k.element(r, inst)
		vector = vector || e.lanes > 1
		if r.Array == k.Write.Array {
			return "(" + k.memory(e) + ")"
		}
		return k.hold(e)
	})
	if !vector {
		return fmt.Sprintf("(%s) - (%s){0}", text, k.typeOf(inst.lanes))
	}
	return text
}

// prefetch fetches each line that a step reads, some steps ahead.
func (k *kernel) prefetch(instances []instance, step int) {
	const lineSize = 64
	done := map[element]bool{}
	for _, r := range k.Refs() {
		for _, inst := range instances {
			e := k.element(r, inst)
			line := element{stream: e.stream, offset: e.offset * k.ElementSize() / lineSize}
			if ahead := k.Prefetch[r.Array] * step * e.strides[k.Inner()]; ahead != 0 && !done[line] {
				// Only the address is made, so it may lie past the array.
				k.Line("__builtin_prefetch((const void *)((unsigned long)&%s[%s] + %d));",
					e.name, k.index(e), ahead*k.ElementSize())
				done[line] = true
			}
		}
	}
}

// loops writes the inner loop by whole steps, then by single vectors, then by
// elements. Where a fixed count allows no rest, it leaves those out.
func (k *kernel) loops(block func([]instance)) {
	name := k.Loops[k.Inner()].Name
	count := k.Loops[k.Inner()].Count
	lanes := k.Step[k.Inner()] / k.Unroll[k.Inner()]
	k.Line("long %s = 0;", name)
	for i, step := range slices.Compact([]int{k.Step[k.Inner()], lanes, 1}) {
		if count >= step {
			k.Line("for (; %s + %d <= n_; %[1]s += %[2]d) {", name, step)
			instances := k.instances(model.Spans(step, lanes))
			k.held = map[element]string{}
			if i == 0 {
				k.prefetch(instances, step)
			}
			block(instances)
			k.Line("}")
		}
		if k.Guards == nil {
			count %= step
		}
	}
}

// assign keeps a sum's elements in registers across the jammed copies.
func (k *kernel) assign(instances []instance) {
	var sums []element
	for i, inst := range instances {
		e := k.element(k.Write, inst)
		value := k.value(inst)
		if !k.Reorders() {
			k.Line("%s %s %s;", k.memory(e), k.Operator, value)
			continue
		}
		k.Line("%s %s %s;", k.hold(e), k.Operator, value)
		if !slices.ContainsFunc(instances[i+1:], func(later instance) bool { return k.element(k.Write, later) == e }) {
			sums = append(sums, e)
		}
	}
	for _, e := range sums {
		k.Line("%s = %s;", k.memory(e), k.held[e])
	}
}

// dotProducts gives each vector of a step its own sum, and adds up their lanes at the end.
func (k *kernel) dotProducts() {
	type slot struct {
		element
		at, lanes int
	}
	slotOf := func(inst instance) slot { return slot{k.element(k.Write, inst), inst.at[k.Vector], inst.lanes} }
	sums := map[slot]string{}
	for _, inst := range k.instances(append(model.Spans(k.Step[k.Vector], k.Lanes()), model.Span{Width: 1})) {
		if sums[slotOf(inst)] == "" {
			sums[slotOf(inst)] = k.declare("sum", inst.lanes, "{0}")
		}
	}
	k.loops(func(instances []instance) {
		for _, inst := range instances {
			k.Line("%s %s %s;", sums[slotOf(inst)], k.Operator, k.value(inst))
		}
	})
	for _, inst := range k.instances([]model.Span{{Width: 1}}) {
		e := k.element(k.Write, inst)
		var vectors []string
		for _, span := range model.Spans(k.Step[k.Vector], k.Lanes()) {
			vectors = append(vectors, sums[slot{e, span.At, span.Width}])
		}
		terms := []string{k.declare("total", k.Lanes(), strings.Join(vectors, " + "))}
		if total := terms[0]; k.Lanes() > 1 {
			terms = []string{sums[slotOf(inst)]}
			for lane := range k.Lanes() {
				terms = append(terms, fmt.Sprintf("%s[%d]", total, lane))
			}
		}
		k.Line("%s += %s;", k.memory(e), strings.Join(terms, " + "))
	}
}

// outerProducts keeps a tile of sums in registers. Vectors may overlap at an edge,
// so all are read before any is written.
func (k *kernel) outerProducts() {
	instances := k.instances([]model.Span{{Width: 1}})
	loadLate := k.Prefetch[k.Write.Array] > 0
	var sums []string
	for _, inst := range instances {
		e := k.element(k.Write, inst)
		if !loadLate {
			sums = append(sums, k.declare("sum", e.lanes, k.memory(e)))
			continue
		}
		k.Line("__builtin_prefetch(&%s[%s], 1);", e.name, sum{}.plus(e.offset+e.lanes-1, ""))
		sums = append(sums, k.declare("sum", e.lanes, "{0}"))
	}
	k.Line("#pragma GCC unroll %d", k.Unroll[k.Inner()])
	k.Line("for (long %s = 0; %[1]s < n_; %[1]s++) {", k.Loops[k.Inner()].Name)
	k.held = map[element]string{}
	k.prefetch(instances, 1)
	for i, inst := range instances {
		k.Line("%s %s %s;", sums[i], k.Operator, k.value(inst))
	}
	k.Line("}")
	for i, inst := range instances {
		if loadLate {
			k.Line("%s += %s;", sums[i], k.memory(k.element(k.Write, inst)))
		}
	}
	for i, inst := range instances {
		k.Line("%s = %s;", k.memory(k.element(k.Write, inst)), sums[i])
	}
}
