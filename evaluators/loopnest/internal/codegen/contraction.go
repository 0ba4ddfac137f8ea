package codegen

// This file writes a contraction as Goto and van de Geijn do a matrix multiply: blocks of the two
// sides are copied into panels, and a tile of sums stays in registers while it runs along a pair of those.

import (
	"fmt"
	"slices"

	"github.com/attune/attune/evaluators/loopnest/internal/expr"
	"github.com/attune/attune/evaluators/loopnest/internal/schedule"
	"github.com/attune/attune/evaluators/loopnest/internal/scop"
)

// A contraction is one as it is written.
type contraction struct {
	*generator
	*schedule.Contraction
	statement *scop.Statement
	// element is the type that it computes in. Integers are unsigned there, so that any order of terms may wrap around.
	element expr.Type
	// outer has the values of the statement's counters that do not change in it.
	outer bindings
	// whole has the span of each of its loops, and current that of the block at hand, by depth.
	whole, current map[int]span
	// width has the iterations of I and of J in a register tile.
	width map[int]int64
	// panels names the memory for the sides with I and with J.
	panels map[int]string
	// stepsPerK is the length of a panel for each iteration of the first sum, and steps its whole length.
	stepsPerK, steps *expr.Expr
}

// A span leaves out its end.
type span struct{ from, to *expr.Expr }

func (s span) length() *expr.Expr { return subtract(s.to, s.from) }

func (c *contraction) k() int                { return c.Sums[0] }
func (c *contraction) name(depth int) string { return c.statement.Loops[depth].Name }

// contraction writes a leaf's. tile has the counters of the loops around it.
func (g *generator) contraction(l *leaf, tile bindings) {
	c := &contraction{
		generator: g, Contraction: l.Contraction, statement: l.Statement, element: l.Statement.Target.Type,
		outer: bindings{}, whole: map[int]span{}, current: map[int]span{}, panels: map[int]string{},
	}
	if !c.element.IsFloat {
		c.element = map[int64]expr.Type{4: expr.Unsigned, 8: expr.UnsignedLong}[c.element.Size]
	}
	c.width = map[int]int64{c.I: g.Rows, c.J: g.Vectors * g.lanes(c.element)}
	c.findSpans(l, tile)
	if !g.shared[c.Contraction] {
		c.blocks()
		return
	}
	g.Line("ATTUNE_OMP(omp parallel num_threads(%d))", g.Threads)
	g.block("", c.blocks)
}

func (c *contraction) findSpans(l *leaf, tile bindings) {
	symbols := scop.Symbols("tile", len(l.loops))
	own := c.Set(scop.Tuple(l.name, symbols...), symbols...)
	instances := own.Apply(c.toTiles(l).Reverse()).Intersect(c.Domains[c.statement])
	c.stepsPerK = expr.Const(int64(len(c.Products)))
	for depth := range c.statement.Loops {
		r := instances.Range(depth)
		from, to := r.Low.Substitute(tile), plus(r.High.Substitute(tile), 1)
		if depth != c.I && depth != c.J && !slices.Contains(c.Sums, depth) {
			c.outer[expr.CounterName(depth)] = c.constant(c.name(depth), from)
			continue
		}
		c.whole[depth] = span{c.constant(c.name(depth)+"_from", from), c.constant(c.name(depth)+"_to", to)}
		if slices.Contains(c.Sums[1:], depth) {
			c.stepsPerK = multiply(c.stepsPerK, c.whole[depth].length())
		}
	}
	c.stepsPerK = c.constant("steps_each", c.stepsPerK)
}

// blockSize returns the iterations of a loop in a block.
func (c *contraction) blockSize(depth int) int64 {
	switch depth {
	case c.I:
		return max(1, c.PanelRows/c.width[depth]) * c.width[depth]
	case c.J:
		return max(1, c.PanelColumns/c.width[depth]) * c.width[depth]
	}
	return max(1, c.PanelSteps/c.mostStepsPerK().Eval(c.Sizes))
}

func (c *contraction) mostStepsPerK() *expr.Expr {
	steps := expr.Const(int64(len(c.Products)))
	for _, depth := range c.Sums[1:] {
		steps = multiply(steps, scop.Length(c.Boxes[c.statement][depth]))
	}
	return steps
}

// panelElements bounds those of one side.
func (c *contraction) panelElements(side int) *expr.Expr {
	most := func(depth int) *expr.Expr {
		return expr.New(expr.Min, expr.Const(c.blockSize(depth)), scop.Length(c.Boxes[c.statement][depth]))
	}
	return multiply(plus(most(side), c.width[side]), multiply(most(c.k()), c.mostStepsPerK()))
}

// declarePanels finds their memory. Threads that share the contraction also share the right side.
func (c *contraction) declarePanels() {
	left, right := c.panelElements(c.I), c.panelElements(c.J)
	bytes := times(add(left, right), c.element.Size)
	if c.slotBytes != nil && !c.slotBytes.Contains(bytes.Equal) {
		c.slotBytes = expr.New(expr.Max, c.slotBytes, bytes)
	} else if c.slotBytes == nil {
		c.slotBytes = bytes
	}
	own := c.generator.panels
	if c.inParallel || c.shared[c.Contraction] {
		own = fmt.Sprintf("(%s + ATTUNE_THREAD * %s)", own, c.slot)
	}
	shared := own
	if !c.inParallel {
		shared = c.generator.panels
	}
	c.panels[c.I], c.panels[c.J] = c.fresh("left"), c.fresh("right")
	c.Line("%s *const %s = (void *)%s;", c.element.Name, c.panels[c.J], shared)
	c.Line("%s *const %s = (%[1]s *)(void *)%[3]s + %s;", c.element.Name, c.panels[c.I], own, text(right))
}

func (c *contraction) blocks() {
	c.declarePanels()
	c.eachBlock(c.J, func() {
		c.eachBlock(c.k(), func() {
			c.steps = c.define("const long", "steps", multiply(c.current[c.k()].length(), c.stepsPerK))
			c.copy(c.J, c.RightBounds, func(p schedule.Product) *expr.Expr { return p.Right })
			c.eachBlockOfRows(func() {
				c.skipUnless(c.corners(c.Bounds, c.current, expr.Max))
				c.copy(c.I, c.LeftBounds, func(p schedule.Product) *expr.Expr { return p.Left })
				c.eachPanel(c.J, func(j *expr.Expr) {
					c.eachPanel(c.I, func(i *expr.Expr) { c.registerTile(i, j) })
				})
			})
		})
	})
}

func (c *contraction) eachBlock(depth int, body func()) {
	size := c.blockSize(depth)
	c.count(c.name(depth)+"_block", c.whole[depth].from, c.whole[depth].to, size, func(from *expr.Expr) {
		to := c.constant(c.name(depth)+"_end", expr.New(expr.Min, plus(from, size), c.whole[depth].to))
		c.current[depth] = span{from, to}
		body()
	})
}

// eachBlockOfRows makes the blocks smaller if threads share them, so that each thread gets as many.
func (c *contraction) eachBlockOfRows(body func()) {
	if !c.shared[c.Contraction] {
		c.eachBlock(c.I, body)
		return
	}
	threads, whole := int64(c.Threads), c.whole[c.I]
	divideUp := func(a, b *expr.Expr) *expr.Expr { return expr.New("/", plus(add(a, b), -1), b) }
	rows := expr.New(expr.Max, whole.length(), expr.Const(1))
	blocks := c.define("const long", "blocks", times(divideUp(rows, expr.Const(threads*c.blockSize(c.I))), threads))
	size := c.define("const long", "rows", times(divideUp(rows, times(blocks, c.width[c.I])), c.width[c.I]))
	c.Line("ATTUNE_OMP(omp for schedule(%s))", c.Schedule)
	c.count("block", expr.Const(0), blocks, 1, func(block *expr.Expr) {
		from := c.define("const long", c.name(c.I)+"_block", add(whole.from, multiply(block, size)))
		to := c.define("const long", c.name(c.I)+"_end", expr.New(expr.Min, add(from, size), whole.to))
		c.current[c.I] = span{from, to}
		body()
	})
}

func (c *contraction) eachPanel(side int, body func(first *expr.Expr)) {
	c.count(c.name(side), c.current[side].from, c.current[side].to, c.width[side], body)
}

// panelAt writes the address of a step in the panel that begins with an iteration.
func (c *contraction) panelAt(side int, first, step *expr.Expr) string {
	offset := add(multiply(subtract(first, c.current[side].from), c.steps), times(step, c.width[side]))
	return fmt.Sprintf("&%s[%s]", c.panels[side], text(offset))
}

// corner returns a bound at the corner of a box where it is largest, or smallest. Other loops' counters stay in it.
func (c *contraction) corner(bound *expr.Expr, box map[int]span, op string) *expr.Expr {
	counters := bindings{}
	for depth, s := range box {
		counters[expr.CounterName(depth)] = s.from
		if isRising := bound.Linear().Factors[expr.CounterName(depth)] > 0; isRising == (op == expr.Max) {
			counters[expr.CounterName(depth)] = plus(s.to, -1)
		}
	}
	return bound.Substitute(counters).Substitute(c.outer)
}

// corners returns the conditions that some bounds hold anywhere in a box, with Max, or everywhere, with Min.
func (c *contraction) corners(bounds []*expr.Expr, box map[int]span, op string) (conditions []*expr.Expr) {
	for _, bound := range bounds {
		conditions = append(conditions, expr.New(">=", c.corner(bound, box, op), expr.Const(0)))
	}
	return conditions
}

func (c *contraction) skipUnless(conditions []*expr.Expr) {
	if conditions != nil {
		c.Line("if (%s) continue;", text(expr.New("!", expr.All(conditions...))))
	}
}

func point(at *expr.Expr) span { return span{at, plus(at, 1)} }

// copy fills the panels of one side. Where that has no value, they get zeros, which no sum that is stored takes in.
func (c *contraction) copy(side int, bounds []*expr.Expr, of func(schedule.Product) *expr.Expr) {
	if side == c.J && c.shared[c.Contraction] {
		c.Line("ATTUNE_OMP(omp for)")
	}
	fill := func(first *expr.Expr, counters bindings, step *expr.Expr) {
		to := c.fresh("to")
		c.Line("%s *const %s = %s;", c.element.Name, to, c.panelAt(side, first, step))
		k := point(counters[expr.CounterName(c.k())])
		inside := func(lanes span) *expr.Expr {
			fits := expr.New("<=", lanes.to, c.current[side].to)
			return expr.All(append([]*expr.Expr{fits}, c.corners(bounds, map[int]span{side: lanes, c.k(): k}, expr.Min)...)...)
		}
		lanes := func(isWhole bool) {
			c.count("lane", expr.Const(0), expr.Const(c.width[side]), 1, func(lane *expr.Expr) {
				for i, p := range c.Products {
					value := c.value(of(p), with(counters, expr.CounterName(side), add(first, lane)), nil)
					if !isWhole {
						value.Text = fmt.Sprintf("%s ? %s : 0", text(inside(point(add(first, lane)))), value.Operand())
					}
					c.Line("%s[%s] = %s;", to, text(plus(lane, int64(i)*c.width[side])), value.Text)
				}
			})
		}
		c.Line("if (%s) {", text(inside(span{first, plus(first, c.width[side])})))
		c.Line("ATTUNE_INDEPENDENT")
		lanes(true)
		c.Line("} else {")
		lanes(false)
		c.Line("}")
	}
	// The arrays are read in the order in which they lie.
	if c.isContiguous(of(c.Products[0]), side) {
		c.eachStep(func(counters bindings, step *expr.Expr) {
			c.eachPanel(side, func(first *expr.Expr) { fill(first, counters, step) })
		})
	} else {
		c.eachPanel(side, func(first *expr.Expr) {
			c.eachStep(func(counters bindings, step *expr.Expr) { fill(first, counters, step) })
		})
	}
}

// eachStep loops over the sums. The body gets the place in a panel of their first product.
func (c *contraction) eachStep(body func(counters bindings, step *expr.Expr)) {
	var loop func(sums []int, counters bindings, step *expr.Expr)
	loop = func(sums []int, counters bindings, step *expr.Expr) {
		if len(sums) == 0 {
			body(counters, times(step, int64(len(c.Products))))
			return
		}
		s := c.whole[sums[0]]
		if sums[0] == c.k() {
			s = c.current[c.k()]
		}
		c.count(c.name(sums[0]), s.from, s.to, 1, func(counter *expr.Expr) {
			next := add(multiply(step, s.length()), subtract(counter, s.from))
			loop(sums[1:], with(counters, expr.CounterName(sums[0]), counter), next)
		})
	}
	loop(c.Sums, c.outer, expr.Const(0))
}

// isContiguous reports whether a value has a load that moves to the next element with a loop.
func (c *contraction) isContiguous(e *expr.Expr, depth int) bool {
	next := bindings{expr.CounterName(depth): plus(expr.Counter(depth), 1)}
	return e.Contains(func(node *expr.Expr) bool {
		return node.Op == expr.Load && motionOf(node, node.Substitute(next)) == toNext
	})
}
