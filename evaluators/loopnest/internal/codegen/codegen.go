// Package codegen writes the C that takes a region's place. isl gives the bounds of a variant's loops, and
// this package unrolls and vectorises the innermost, and writes the register tiles of contractions.
package codegen

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/attune/attune/evaluators/loopnest/internal/ctext"
	"github.com/attune/attune/evaluators/loopnest/internal/expr"
	"github.com/attune/attune/evaluators/loopnest/internal/schedule"
)

// quota is isl's for the loops of one point.
const quota = 1.5e6

// A Plan is a variant with all its parameters.
type Plan struct {
	*schedule.Variant
	// Tiles has the size of each kind.
	Tiles expr.Values
	// Jam counts the iterations that are jammed into an inner loop, and Unroll the vectors in a step of that.
	Jam, Unroll int64
	// Aligns runs single iterations of a vector loop until its first store is aligned.
	Aligns bool
	// A contraction's register tile has Rows by Vectors. Its panels have PanelRows by PanelColumns, and
	// PanelSteps steps of its sums.
	Rows, Vectors, PanelRows, PanelColumns, PanelSteps int64
	VectorBytes                                        int64
	// Threads share the outermost loop that they can or, with Deeper, the next. Schedule is OpenMP's.
	Threads  int
	Deeper   bool
	Schedule string
}

// A generator writes the code of one plan.
type generator struct {
	Plan
	ctext.Writer
	// leaves has those of the tree, by the names that isl knows them by.
	leaves map[string]*leaf
	// labelled does so for its loops.
	labelled map[string]*schedule.Loop
	// shared has the loops and the contractions that threads share.
	shared map[any]bool
	// declared has the names of the blocks that are open.
	declared []string
	// vectors names the type of vectors of each kind of element.
	vectors map[expr.Type]string
	// panels names the memory for them, and slot the bytes of it that one thread has, which slotBytes computes.
	panels, slot string
	slotBytes    *expr.Expr
	inParallel   bool
	// wavefront is set while the body of one is written.
	wavefront *wavefront
}

// Generate returns the code for a plan. Where that does not apply, it runs the original text.
func Generate(plan Plan, original string) (string, error) {
	plan.ISL.Begin(quota)
	defer plan.ISL.Scope()()
	g := &generator{
		Plan: plan, leaves: map[string]*leaf{}, labelled: map[string]*schedule.Loop{},
		shared: map[any]bool{}, vectors: map[expr.Type]string{},
	}
	g.chooseShared(g.Tree, g.Deeper)
	loops := g.scheduleOf(g.Tree, nil).Loops(g.Context)
	if err := g.ISL.Err(); err != nil {
		return "", err
	}
	g.panels, g.slot = g.fresh("panels"), g.fresh("slot")
	g.Depth = 3
	g.nodes(loops, nil)
	g.frame(g.String(), original)
	return withMacros(g.String()), g.ISL.Err()
}

// fresh takes a name until its block is closed.
func (g *generator) fresh(base string) string {
	base = strings.TrimRight(base, "_")
	name := base + "_"
	for number := 2; g.Names[name] || slices.Contains(g.declared, name); number++ {
		name = fmt.Sprintf("%s%d_", base, number)
	}
	g.declared = append(g.declared, name)
	return name
}

// scope returns a function that gives back the names which are taken from now on.
func (g *generator) scope() (release func()) {
	first := len(g.declared)
	return func() { g.declared = g.declared[:first] }
}

// block writes a header, such as that of a loop, and a body in braces.
func (g *generator) block(header string, body func()) {
	defer g.scope()()
	g.Line("%s", strings.TrimSpace(header+" {"))
	body()
	g.Line("}")
}

// constant names an index, unless it is short.
func (g *generator) constant(base string, index *expr.Expr) *expr.Expr {
	if index.IsLinear() {
		return index
	}
	return g.define("const long", base, index)
}

func (g *generator) define(cType, base string, index *expr.Expr) *expr.Expr {
	name := g.fresh(base)
	g.Line("%s %s = %s;", cType, name, text(index))
	return expr.Named(name)
}

// count writes a loop from one index up to, and without, another.
func (g *generator) count(base string, from, to *expr.Expr, step int64, body func(counter *expr.Expr)) {
	defer g.scope()()
	name := g.fresh(base)
	header := fmt.Sprintf("for (long %s = %s; %[1]s < %[3]s; %s)", name, text(from), text(to), increment(name, step))
	g.block(header, func() { body(expr.Named(name)) })
}

func increment(name string, step int64) string {
	if step == 1 {
		return name + "++"
	}
	return fmt.Sprintf("%s += %d", name, step)
}

// vector returns the name of a type of vectors.
func (g *generator) vector(element expr.Type) string {
	if g.vectors[element] == "" {
		names := maps.Clone(g.Names)
		g.vectors[element] = names.Fresh(strings.ReplaceAll(element.Name, " ", "_") + "_vector")
	}
	return g.vectors[element]
}

func (g *generator) lanes(element expr.Type) int64 { return max(1, g.VectorBytes/element.Size) }

// element writes a load whose subscripts are in the generated code's names.
func (g *generator) element(load *expr.Expr) string {
	if v := g.Variable(load.Name); v.Strides != nil {
		return v.Name + "[" + text(v.Offset(load.Args)) + "]"
	}
	code := load.Name
	for _, subscript := range load.Args {
		code += "[" + text(subscript) + "]"
	}
	return code
}

// value writes one of a statement's, for some values of its counters. The function may name a load in another way.
func (g *generator) value(e *expr.Expr, counters bindings, held func(load *expr.Expr) string) expr.Code {
	return e.Format(func(node *expr.Expr) (expr.Code, bool) {
		switch {
		case node.Op == expr.Index:
			return node.Args[0].Substitute(counters).C(), true
		case node.Op != expr.Load:
			return expr.Code{}, false
		case held != nil && held(node) != "":
			return expr.Primary(held(node)), true
		}
		return expr.Primary(g.element(node.Substitute(counters))), true
	})
}

// bindings give symbols their values in the generated code's names.
type bindings = map[string]*expr.Expr

func with(b bindings, symbol string, value *expr.Expr) bindings {
	more := bindings{}
	maps.Copy(more, b)
	more[symbol] = value
	return more
}

func text(index *expr.Expr) string { return index.C().Text }

func plus(index *expr.Expr, constant int64) *expr.Expr { return add(index, expr.Const(constant)) }
func add(a, b *expr.Expr) *expr.Expr                   { return expr.New("+", a, b) }
func subtract(a, b *expr.Expr) *expr.Expr              { return expr.New("-", a, b) }
func multiply(a, b *expr.Expr) *expr.Expr              { return expr.New("*", a, b) }
func times(index *expr.Expr, factor int64) *expr.Expr  { return multiply(index, expr.Const(factor)) }
