package schedule

// This file is the model. Its figures are rough: they order loops and variants, and the search does the rest.

import (
	"math"
	"slices"

	"github.com/attune/attune/evaluators/loopnest/internal/scop"
)

// These are cycles for one instance: of an access that moves to the next element or to another line of the
// cache, of waiting for the last iteration, and of a multiplication and addition in a register tile of one lane.
const (
	contiguousCycles = 0.25
	stridedCycles    = 2
	latencyCycles    = 4
	productCycles    = 0.55
)

// A loop of fewer than shortLoop iterations takes so many cycles more, since it fills no vectors.
const shortLoop = 16

// newByteCycles is for the first touch of memory that has just been allocated.
const newByteCycles = 1

// stride returns how many elements an access moves by, when the counters move in a direction.
func (b *builder) stride(a *scop.Access, step []float64) float64 {
	sum := 0.0
	for dim, stride := range b.Variable(a.Load.Name).StridesAt(b.Sizes) {
		sum += stride * change(a.Statement, a.Load.Args[dim], step)
	}
	return math.Round(math.Abs(sum)*100) / 100
}

// loopCycles is for one instance in an inner loop over a row, apart from any waiting.
func (b *builder) loopCycles(s *scop.Statement, step []float64, row Row) float64 {
	cycles := contiguousCycles
	if iterations := b.iterations([]*scop.Statement{s}, row); iterations < shortLoop {
		cycles += shortLoop / iterations
	}
	for _, a := range s.Accesses() {
		switch stride := b.stride(a, step); {
		case stride > 1:
			cycles += stridedCycles
		case stride > 0:
			cycles += contiguousCycles
		}
	}
	return cycles
}

// outerIfInner returns the rows of all other loops of a scope, if one were the innermost.
func (b *builder) outerIfInner(s scope, one *scop.Statement, index int) []Row {
	rows := s.outer
	for _, other := range s.unused {
		wider := append(slices.Clip(rows), b.rows[other])
		leavesSteps := isNew([]*scop.Statement{one}, wider, b.rows[index])
		if other != index && leavesSteps && freedom(one, wider) < freedom(one, rows) {
			rows = wider
		}
	}
	return rows
}

func (b *builder) directionAsInner(s scope, one *scop.Statement, index int) []float64 {
	return direction(one, b.outerIfInner(s, one, index), b.rows[index])
}

// costAsInner estimates the cycles of a scope, if the row at an index were its innermost loop.
func (b *builder) costAsInner(s scope, index int) (cycles float64) {
	defer b.ISL.Scope()()
	for _, one := range s.statements {
		step := b.directionAsInner(s, one, index)
		if step == nil {
			continue
		}
		own := s.of([]*scop.Statement{one}).dependences
		for _, row := range b.outerIfInner(s, one, index)[len(s.outer):] {
			own = within(b.Model, own, row)
		}
		each := b.loopCycles(one, step, b.rows[index])
		if b.carried(binding(own), b.rows[index]) != nil {
			each += latencyCycles / 2
		}
		cycles += b.work[one] * each
	}
	return cycles
}

// estimate sets the variant's cycles.
func (b *builder) estimate() {
	// A contraction in tiles leaves about this share of its statement to the loops.
	const leftToLoops = 0.1
	share := map[*scop.Statement]float64{}
	b.Walk(func(leaf *Node, loops []*Loop) {
		s := leaf.Statement
		cycles := 0.0
		if c := leaf.Contraction; c != nil {
			packing := 2/b.length(s, c.I) + 2/b.length(s, c.J) + 4/b.length(s, c.Sums...)
			cycles = float64(len(c.Products)) * (productCycles*float64(s.Target.Type.Size)/float64(b.VectorBytes) + packing)
			share[s] = leftToLoops
		} else if cycles = b.leafCycles(s, loops); share[s] > 0 {
			cycles *= share[s]
		}
		isParallel := slices.ContainsFunc(loops, func(l *Loop) bool { return l.IsParallel })
		if isParallel || leaf.Contraction != nil && leaf.Contraction.IsParallel {
			cycles /= min(2, float64(b.Threads))
		}
		b.Cycles += b.work[s] * cycles
	})
	for _, v := range b.Used() {
		if v.IsLocal {
			b.Cycles += newByteCycles * float64(v.Type.Size) * b.Elements(v, b.Sizes)
		}
	}
}

func (b *builder) leafCycles(s *scop.Statement, loops []*Loop) float64 {
	var rows []Row
	var step []float64
	var last *Loop
	isJammed := false
	for _, loop := range loops {
		if loop.Tile != "" || loop.IsSplit {
			continue
		}
		if d := direction(s, rows, loop.Row); d != nil {
			step, last = d, loop
		}
		isJammed = isJammed || loop.IsJammed
		rows = append(rows, loop.Row)
	}
	if last == nil {
		return 1
	}
	cycles := b.loopCycles(s, step, last.Row)
	switch {
	case last.Inner != nil && last.Inner.IsVector:
	case isJammed || last.Inner == nil:
		cycles += latencyCycles / 4
	default:
		cycles += latencyCycles
	}
	return cycles
}
