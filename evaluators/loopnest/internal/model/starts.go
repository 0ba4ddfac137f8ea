package model

import (
	"cmp"
	"maps"
	"math"
	"slices"

	"github.com/attune/attune/core"
)

// starts gives each variant the unrolling that the model likes best. The variant
// that it likes best comes first.
func (m *Model) starts(space *core.Space) (starts []core.Point) {
	costs := map[string]float64{}
	for variant := range space.Children(core.Point{}) {
		best, least := variant, math.Inf(1)
		for node := range space.Children(variant) {
			if plan := m.Plan(node); m.cycles(plan.Variant, plan.Unroll) < least {
				best, least = node, m.cycles(plan.Variant, plan.Unroll)
			}
		}
		v := m.Plan(best).Variant
		costs[v.Name], starts = m.withMemory(v, least), append(starts, space.Complete(best, m.usual(space, v)))
	}
	slices.SortStableFunc(starts, func(a, b core.Point) int {
		return cmp.Compare(costs[a.Params["variant"].Name], costs[b.Params["variant"].Name])
	})
	return starts
}

// usual returns a variant's first tiles and distances. Only panels are tiled, to
// fill under half of each cache, and only sums that do not fit L2 are fetched early.
func (m *Model) usual(space *core.Space, v *Variant) core.Point {
	wanted := map[string]int{}
	for loop, l := range m.Loops {
		wanted[m.tileName(loop)] = l.Count
	}
	if v.panels() {
		inner, last := v.Inner(), v.Outer()[len(v.Outer())-1]
		depth := min(m.Loops[inner].Count, m.L1/128)
		wanted[m.tileName(inner)], wanted[m.tileName(last)] = depth, m.L2*3/8/m.ElementSize()/depth
		if m.Write.Array.Len()*m.ElementSize() > m.L2 {
			wanted[prefetchName(m.Write.Array)] = 4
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
