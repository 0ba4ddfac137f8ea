package schedule

import (
	"slices"

	"github.com/attune/attune/evaluators/loopnest/internal/scop"
)

// tile returns loops over the tiles of the rows that are legal together, or nil if that has no use.
func (b *builder) tile(s scope, legal []int) *Node {
	var band []int
	rows := s.outer
	for _, index := range legal {
		if isNew(s.statements, rows, b.rows[index]) {
			band = append(band, index)
			rows = append(slices.Clip(rows), b.rows[index])
		}
	}
	if !b.isWorthTiling(s, band) {
		return nil
	}
	inside := s
	inside.tiled = rows[len(s.outer):]
	contractions := b.contractionsIn(inside)
	loops := b.tileLoops(s, band, maxFreedom(s.statements, rows) == 0)
	for _, loop := range loops {
		if contractions != nil {
			loop.Tile = TileBlock
		}
		b.Reorders = b.Reorders || b.find(ofSums(s.dependences), loop.Row, ">") != nil
	}
	loops = b.forThreads(s, loops)
	// The loops within a tile are too short for threads.
	threads := b.Threads
	b.Threads = 1
	body := append(contractions, b.sequence(inside)...)
	b.Threads = threads
	for _, loop := range slices.Backward(loops) {
		body = []*Node{{Loop: loop, Body: body}}
	}
	return body[0]
}

func (b *builder) isWorthTiling(s scope, band []int) bool {
	if len(band) == 0 || maxFreedom(s.statements, s.outer) < 2 {
		return false
	}
	// Strips of one loop let its statements part, and yet share the cache.
	canPart := len(components(s.statements, binding(s.dependences))) > 1 && !b.shareAllLoops(s)
	if len(band) == 1 || canPart {
		return canPart
	}
	hasReuse := slices.ContainsFunc(s.statements, func(one *scop.Statement) bool {
		return slices.ContainsFunc(one.Accesses(), func(a *scop.Access) bool {
			return len(a.Load.Args) > 0 && len(a.Load.Args) < freedom(one, s.outer)
		})
	})
	return hasReuse || b.hasStrides(s, b.bestInner(s, band)) || b.carried(s.dependences, b.rows[band[0]]) != nil
}

// hasStrides reports whether any access would skip elements, if the row at an index were the innermost loop.
func (b *builder) hasStrides(s scope, index int) bool {
	return slices.ContainsFunc(s.statements, func(one *scop.Statement) bool {
		step := b.directionAsInner(s, one, index)
		return step != nil && slices.ContainsFunc(one.Accesses(), func(a *scop.Access) bool { return b.stride(a, step) > 1 })
	})
}

func (b *builder) bestInner(s scope, indices []int) (best int) {
	best = indices[0]
	for _, index := range indices[1:] {
		if b.costAsInner(s, index) <= b.costAsInner(s, best) {
			best = index
		}
	}
	return best
}

// tileLoops gives each row of a band the parameter that suits the place of its loop within a tile.
func (b *builder) tileLoops(s scope, band []int, hasInner bool) (loops []*Loop) {
	inner := -1
	// A tile is long only along rows.
	if best := b.bestInner(s, band); hasInner && !b.hasStrides(s, best) {
		inner = best
	}
	for at, index := range band {
		loop := &Loop{Name: nameOf(s.statements, b.rows[index]) + "_tile", Row: b.rows[index], Tile: TileMiddle}
		if index == inner {
			loop.Tile = TileInner
		} else if at == 0 && b.carried(binding(s.dependences), loop.Row) != nil {
			loop.Tile = TileOuter
		}
		loops = append(loops, loop)
	}
	return loops
}

// forThreads puts the loops over tiles that carry no dependence first. If there are none, the
// first two make wavefronts, in which no tile depends on another.
func (b *builder) forThreads(s scope, loops []*Loop) []*Loop {
	if !b.hasWorkForThreads(s) {
		return loops
	}
	for _, loop := range loops {
		loop.IsParallel = b.isParallel(s, loop.Row)
	}
	parallel := keep(loops, func(l *Loop) bool { return l.IsParallel })
	if len(parallel) > 0 || len(loops) < 2 {
		return append(parallel, keep(loops, func(l *Loop) bool { return !l.IsParallel })...)
	}
	// Two tiles of a wavefront must not add to one sum either.
	for _, loop := range loops[:2] {
		if b.find(s.dependences, loop.Row, ">") != nil {
			return loops
		}
	}
	loops[0].Wavefront = loops[1]
	loops[0].IsParallel = true
	return loops
}

// contractionsIn returns a leaf for each contraction whose loops are all in a band. It does the
// tiles in which the statement waits for nothing, and the loops after it do the others.
func (b *builder) contractionsIn(s scope) (leaves []*Node) {
	for _, one := range s.statements {
		c := b.contractionOf(one, s)
		if c == nil || len(c.Batch) > 0 || freedom(one, slices.Concat(s.outer, s.tiled)) > 0 {
			continue
		}
		c.WaitsFor = keep(binding(s.dependences), func(d *scop.Dependence) bool { return d.To.Statement == one })
		// A statement that can part from the others gets all its tiles from the loops.
		isAlone := func(group []*scop.Statement) bool { return len(group) == 1 && group[0] == one }
		hasCycle := slices.ContainsFunc(c.WaitsFor, func(d *scop.Dependence) bool { return d.From.Statement == one })
		if hasCycle || !slices.ContainsFunc(components(s.statements, binding(s.dependences)), isAlone) {
			b.Reorders = b.Reorders || one.Target.Type.IsFloat
			leaves = append(leaves, &Node{Statement: one, Contraction: c})
		}
	}
	return leaves
}
