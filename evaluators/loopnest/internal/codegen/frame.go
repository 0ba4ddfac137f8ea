package codegen

// This file writes what surrounds the loops: the test of whether they apply, and their memory.

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/attune/attune/evaluators/loopnest/internal/ctext"
	"github.com/attune/attune/evaluators/loopnest/internal/expr"
	"github.com/attune/attune/evaluators/loopnest/internal/scop"
)

// lineBytes is the size of a line of the cache, to which memory is aligned.
const lineBytes = 64

// An allocation is a part of the one block of memory.
type allocation struct {
	cType, name string
	bytes       *expr.Expr
}

func (g *generator) frame(body, original string) {
	g.Writer = ctext.Writer{Depth: 2}
	applies := g.fresh("applies")
	g.Line("const int %s =\n      %s;", applies, strings.Join(g.conditions(), " &&\n      "))
	allocations := g.allocations()
	test, memory := applies, g.fresh("memory")
	if allocations != nil {
		total := expr.Const(lineBytes)
		for _, a := range allocations {
			total = add(total, a.bytes)
		}
		g.Line("char *const %s = %s ? (char *)__builtin_malloc(%s) : 0;", memory, applies, text(total))
		test = memory
	}
	g.Line("if (%s) {", test)
	g.declare(allocations, memory)
	g.Verbatim(body)
	if allocations != nil {
		g.Line("__builtin_free(%s);", memory)
	}
	g.Line("} else {")
	inside := g.String()

	g.Writer = ctext.Writer{Depth: 1}
	g.Line("{")
	g.declareParams(inside)
	g.Verbatim(inside + strings.TrimRight(strings.TrimLeft(original, "\r\n"), " \t\r\n") + "\n")
	g.Depth++
	g.Line("}")
	g.Line("}")
}

// declareParams makes each that some code uses a long, in which no bound overflows.
func (g *generator) declareParams(code string) {
	var lines []string
	for _, p := range slices.Backward(g.Params) {
		value := p.Name
		if p.Definition != nil {
			value = text(p.Definition)
		}
		if mentions(code, p.Symbol) {
			lines = slices.Insert(lines, 0, fmt.Sprintf("const long %s = %s;", p.Symbol, value))
			code += value + "\n"
		}
	}
	g.lines(lines)
}

// conditions returns all that the loops take for granted.
func (g *generator) conditions() (conditions []string) {
	for _, guard := range g.Guards {
		// One without a parameter is true, since it holds at the sizes that are tuned for.
		hasParam := guard.Contains(func(e *expr.Expr) bool { return e.Op == expr.Symbol })
		if code := guard.C().Conjunct(); hasParam && !slices.Contains(conditions, code) {
			conditions = append(conditions, code)
		}
	}
	for _, expression := range slices.Sorted(maps.Keys(g.Types)) {
		conditions = append(conditions, fmt.Sprintf("ATTUNE_HAS_TYPE(%s, %s)", expression, g.Types[expression].Name))
	}
	var reachable []region
	for _, v := range g.Used() {
		if v.IsLocal {
			continue
		}
		first := v.Name + strings.Repeat("[0]", len(v.Dims))
		if v.Strides != nil {
			first = v.Name + "[0]"
		}
		if _, isSize := g.Types[first]; !isSize {
			conditions = append(conditions, fmt.Sprintf("ATTUNE_HAS_TYPE(%s, %s)", first, v.Type.Name))
		}
		if v.IsPointer || v.IsExposed {
			reachable = append(reachable, g.regionOf(v))
		}
	}
	for _, name := range g.ExposedSizes {
		reachable = append(reachable, region{elements: "&" + name + ", 0, 1"})
	}
	for i, a := range reachable {
		for _, b := range reachable[:i] {
			if (a.isWritten || b.isWritten) && (a.isPointer || b.isPointer) {
				conditions = append(conditions, fmt.Sprintf("ATTUNE_APART(%s, %s)", b.elements, a.elements))
			}
		}
	}
	if conditions == nil {
		return []string{"1"}
	}
	return conditions
}

// A region of memory has all that is used of a variable.
type region struct {
	// elements has its address, the first element and the one after the last.
	elements             string
	isWritten, isPointer bool
}

func (g *generator) regionOf(v *scop.Variable) region {
	r := region{"&" + v.Name + ", 0, 1", g.IsWritten(v), v.IsPointer}
	if len(v.Dims) == 0 {
		return r
	}
	var lows, highs []*expr.Expr
	for _, subscript := range g.Footprints[v] {
		lows, highs = append(lows, subscript.Low), append(highs, subscript.High)
	}
	first, last := lows[0], highs[0]
	if v.Strides != nil {
		first, last = v.Offset(lows), v.Offset(highs)
	}
	r.elements = fmt.Sprintf("%s, %s, %s", v.Name, text(first), text(plus(last, 1)))
	return r
}

// locals returns the variables of the region's own that its statements still use.
func (g *generator) locals() []*scop.Variable {
	return slices.DeleteFunc(slices.Clone(g.Variables), func(v *scop.Variable) bool {
		isUse := func(e *expr.Expr) bool { return e.Op == expr.Load && e.Name == v.Name }
		return !v.IsLocal || !slices.ContainsFunc(g.Statements, func(s *scop.Statement) bool {
			return isUse(s.Target) || s.Value.Contains(isUse)
		})
	})
}

func wholeLines(bytes *expr.Expr) *expr.Expr {
	return times(expr.New("/", plus(bytes, lineBytes-1), expr.Const(lineBytes)), lineBytes)
}

func (g *generator) allocations() (all []allocation) {
	for _, v := range g.locals() {
		if len(v.Dims) > 0 {
			bytes := wholeLines(times(multiply(v.Dims[0], v.Strides[0]), v.Type.Size))
			all = append(all, allocation{v.Type.Name, v.Name, g.define("const long", v.Name+"bytes", bytes)})
		}
	}
	if g.slotBytes != nil {
		g.Line("const long %s = %s;", g.slot, text(wholeLines(g.slotBytes)))
		all = append(all, allocation{"char", g.panels, times(expr.Named(g.slot), int64(g.Threads))})
	}
	return all
}

func (g *generator) declare(allocations []allocation, memory string) {
	byName := func(a, b expr.Type) int { return cmp.Compare(a.Name, b.Name) }
	for _, element := range slices.SortedFunc(maps.Keys(g.vectors), byName) {
		g.Line("typedef %s %s __attribute__((vector_size(%d), aligned(%d), may_alias));",
			element.Name, g.vectors[element], g.lanes(element)*element.Size, element.Size)
	}
	offset := expr.Named(fmt.Sprintf("(-(__UINTPTR_TYPE__)%s & %d)", memory, lineBytes-1))
	for _, a := range allocations {
		g.Line("%s *const %s = (void *)(%s + %s);", a.cType, a.name, memory, text(offset))
		offset = add(offset, a.bytes)
	}
	for _, v := range g.locals() {
		if len(v.Dims) == 0 {
			g.Line("%s %s = 0;", v.Type.Name, v.Name)
		}
	}
}
