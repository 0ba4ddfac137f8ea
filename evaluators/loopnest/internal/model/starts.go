package model

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/attune/attune/core"
	"github.com/attune/attune/evaluators/loopnest/internal/nest"
)

// starts gives each variant the unrolling that the model likes best, and the
// variant that it likes best two more shapes of register tile. The best come first.
func (m *Model) starts(space *core.Space) (starts []core.Point) {
	const shapesOfBest = 3
	byCycles := func(a, b unrolling) int { return cmp.Compare(a.expected, b.expected) }
	ranked := slices.SortedStableFunc(slices.Values(m.unrollings), byCycles)
	shapes := map[*Variant][]string{}
	for _, u := range ranked {
		factors := m.Plan(u.node).Unroll
		factors[u.Inner()] = 0
		shape := fmt.Sprint(factors)
		taken := shapes[u.Variant]
		if taken == nil || u.Variant == ranked[0].Variant && len(taken) < shapesOfBest && !slices.Contains(taken, shape) {
			shapes[u.Variant] = append(taken, shape)
			starts = append(starts, space.Complete(u.node, m.defaultPoint(space, u.Variant)))
		}
	}
	return starts
}

// defaultPoint returns a variant's first tiles and distances. Only panels are tiled: one
// to fill half of L1, and a tile of them three quarters of L2. Sums and copies are
// fetched early if their arrays do not fit L2.
func (m *Model) defaultPoint(space *core.Space, v *Variant) core.Point {
	wanted := map[string]int{}
	for loop, l := range m.Loops {
		wanted[m.tileName(loop)] = l.Count
	}
	if v.panels() {
		inner := v.Inner()
		last := v.Outer()[len(v.Outer())-1]
		depth := min(m.Loops[inner].Count, m.L1/128)
		// A panel that few register tiles use gains more from being long.
		if m.Loops[last].Count <= 64 {
			depth = min(m.Loops[inner].Count, 2*depth)
		}
		wanted[m.tileName(inner)] = depth
		wanted[m.tileName(last)] = m.L2 * 3 / 4 / m.ElementSize() / depth
		for _, r := range append([]*nest.Ref{m.Write}, v.Copied...) {
			if r.Array.Len()*m.ElementSize() > m.L2 {
				wanted[prefetchName(r.Array)] = 64
			}
		}
	}
	p := core.Point{Params: maps.Clone(space.Start.Params)}
	for _, param := range space.Params[1+len(m.Loops):] {
		for i := range param.Len() {
			if i == 0 || int(param.At(i).Int) <= wanted[param.Name] {
				p.Params[param.Name] = param.At(i)
			}
		}
	}
	return p
}
