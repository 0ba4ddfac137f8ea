package schedule

import (
	"cmp"
	"math"
	"slices"

	"github.com/attune/attune/evaluators/loopnest/internal/expr"
	"github.com/attune/attune/evaluators/loopnest/internal/scop"
)

// minSide is the fewest iterations that make a loop a side of a contraction.
const minSide = 4

// A Contraction is a statement that adds up products as a matrix multiply does: its target changes with the
// loops I and J, and each product is that of a left value without J and a right value without I.
// Loops are named by their depths.
type Contraction struct {
	I, J int
	// Sums are the loops that the target lacks. Only the first is cut into blocks.
	Sums []int
	// Batch has the target's other loops, which go around the contraction.
	Batch    []int
	Products []Product
	// Bounds has the constraints between I, J and the first of Sums. Each is an index that is not negative.
	// LeftBounds, RightBounds and TargetBounds have those that follow for the two of these loops that each has.
	Bounds, LeftBounds, RightBounds, TargetBounds []*expr.Expr
	// WaitsFor, if set, says that it does only the tiles in which none of these dependences lie.
	WaitsFor []*scop.Dependence
	// IsParallel says that threads may share I.
	IsParallel bool
}

// A Product is a term of a contraction. Its sign is in Left.
type Product struct{ Left, Right *expr.Expr }

// contractionOf returns nil unless what is left of a statement within a scope is one.
func (b *builder) contractionOf(s *scop.Statement, within scope) *Contraction {
	// A skewed tile is no box.
	isSkewed := func(row Row) bool { return counterOf(s, row[s]) < 0 && !row[s].Linear().IsConstant() }
	if !b.contracts || slices.ContainsFunc(within.tiled, isSkewed) {
		return nil
	}
	element := s.Target.Type
	isOtherType := func(t expr.Term) bool {
		return t.Type.IsFloat != element.IsFloat || t.Type.Size != element.Size
	}
	terms := s.Terms()
	if terms == nil || element.IsFloat && !b.ReordersSums || slices.ContainsFunc(terms, isOtherType) {
		return nil
	}
	kept, summed := b.freeLoops(s, within.outer)
	if len(kept) < 2 || len(summed) == 0 {
		return nil
	}
	// J is best where the target is contiguous, and I where it is longest.
	stride := func(depth int) float64 { return b.stride(s.Accesses()[0], unit(s, depth)) }
	shortness := func(depth int) float64 { return -b.length(s, depth) }
	for _, j := range sortedBy(kept, stride) {
		for _, i := range sortedBy(kept, shortness) {
			c := &Contraction{I: i, J: j, Sums: summed}
			c.Batch = keep(kept, func(depth int) bool { return depth != i && depth != j })
			isLarge := min(b.length(s, i), b.length(s, j), b.length(s, summed...)) >= minSide
			if i != j && isLarge && c.separate(terms) && b.findBounds(s, c) {
				return c
			}
		}
	}
	return nil
}

// freeLoops returns the depths of the loops that some rows leave: those that the target has, and those that it lacks.
func (b *builder) freeLoops(s *scop.Statement, outer []Row) (kept, summed []int) {
	for depth := range s.Loops {
		switch {
		case slices.ContainsFunc(outer, func(row Row) bool { return counterOf(s, row[s]) == depth }):
		case s.Target.Uses(expr.CounterName(depth)):
			kept = append(kept, depth)
		default:
			summed = append(summed, depth)
		}
	}
	if len(kept)+len(summed) != freedom(s, outer) {
		return nil, nil
	}
	return kept, summed
}

func unit(s *scop.Statement, depth int) []float64 {
	step := make([]float64, len(s.Loops))
	step[depth] = 1
	return step
}

// length multiplies those of some loops.
func (b *builder) length(s *scop.Statement, depths ...int) float64 {
	product := 1.0
	for _, depth := range depths {
		product *= float64(scop.Length(b.Boxes[s][depth]).Eval(b.Sizes))
	}
	return product
}

func sortedBy(depths []int, key func(int) float64) []int {
	return slices.SortedStableFunc(slices.Values(depths), func(x, y int) int { return cmp.Compare(key(x), key(y)) })
}

// separate sorts the factors of each term into the two sides, and reports whether that can be done.
func (c *Contraction) separate(terms []expr.Term) bool {
	i, j := expr.CounterName(c.I), expr.CounterName(c.J)
	for _, term := range terms {
		var left, right *expr.Expr
		for _, factor := range term.Factors() {
			side := &left
			if factor.Uses(j) {
				side = &right
			}
			if factor = expr.Convert(factor, term.Type); *side == nil {
				*side = factor
			} else {
				*side = &expr.Expr{Op: "*", Args: []*expr.Expr{*side, factor}, Type: term.Type}
			}
		}
		if left == nil || right == nil || !left.Uses(i) || right.Uses(i) {
			return false
		}
		if term.IsNegative {
			left = &expr.Expr{Op: expr.Negate, Args: []*expr.Expr{left}, Type: term.Type}
		}
		c.Products = append(c.Products, Product{left, right})
	}
	return true
}

// findBounds reports whether the statement's loops are a box that only planes between I, J and one sum cut.
func (b *builder) findBounds(s *scop.Statement, c *Contraction) bool {
	defer b.ISL.Scope()()
	all, ok := b.constraints(s)
	isCoupled := func(depth int) bool {
		return slices.ContainsFunc(all, func(bound *expr.Expr) bool {
			return bound.Uses(expr.CounterName(depth)) && len(keep(coefficients(s, bound), isNotZero)) > 1
		})
	}
	c.Sums = slices.Clone(c.Sums)
	// The sum that is cut into blocks is the one with constraints, or else the outermost.
	if at := slices.IndexFunc(c.Sums, isCoupled); at > 0 {
		c.Sums[0], c.Sums[at] = c.Sums[at], c.Sums[0]
	}
	const longestInnerSums = 4096
	if !ok || slices.ContainsFunc(c.Sums[1:], isCoupled) || b.length(s, c.Sums[1:]...) > longestInnerSums {
		return false
	}
	k := c.Sums[0]
	project := func(without ...int) []*expr.Expr {
		bounds, isConvex := b.constraints(s, without...)
		ok = ok && isConvex
		return keep(bounds, func(bound *expr.Expr) bool {
			factors := coefficients(s, bound)
			ok = ok && math.Abs(factors[k]) <= 1
			return len(keep([]float64{factors[c.I], factors[c.J], factors[k]}, isNotZero)) > 1
		})
	}
	c.Bounds, c.LeftBounds, c.RightBounds, c.TargetBounds = project(), project(c.J), project(c.I), project(k)
	return ok
}

// constraints returns those on a statement's counters once some are projected out.
// It reports whether they are all linear.
func (b *builder) constraints(s *scop.Statement, without ...int) (bounds []*expr.Expr, ok bool) {
	instances := b.Domains[s]
	for _, depth := range without {
		free := s.Counters()
		free[depth] = expr.Named("any")
		instances = instances.Apply(b.Map(s.Tuple() + " -> " + scop.Tuple(s.Name, free...)))
	}
	for _, test := range b.ConditionOn(s, instances).Conjuncts() {
		if len(test.Args) != 2 || !scop.IsCondition(test) || test.Op == "||" {
			return nil, false
		}
		excess := expr.New("-", test.Args[0], test.Args[1])
		lack := expr.New(expr.Negate, excess)
		if !excess.IsLinear() {
			return nil, false
		}
		// isl writes != only between constants.
		bounds = append(bounds, map[string][]*expr.Expr{
			"==": {excess, lack}, ">=": {excess}, "<=": {lack},
			">": {expr.New("-", excess, expr.Const(1))}, "<": {expr.New("-", lack, expr.Const(1))},
		}[test.Op]...)
	}
	for i, bound := range bounds {
		bounds[i] = bound.Linear().Expr()
	}
	return bounds, true
}

// contract returns the loops of a contraction's batch, with its leaf in them.
func (b *builder) contract(s scope, c *Contraction) *Node {
	only := s.statements[0]
	b.Reorders = b.Reorders || only.Target.Type.IsFloat
	if len(c.Batch) == 0 {
		c.IsParallel = b.isParallel(s, Row{only: expr.Counter(c.I)})
		return &Node{Statement: only, Contraction: c}
	}
	row := Row{only: expr.Counter(c.Batch[0])}
	loop := &Loop{Name: nameOf(s.statements, row), Row: row, IsParallel: b.isParallel(s, row)}
	rest := *c
	rest.Batch = c.Batch[1:]
	return &Node{Loop: loop, Body: []*Node{b.contract(b.enter(s, row, -1), &rest)}}
}
