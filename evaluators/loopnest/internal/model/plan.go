package model

import (
	"slices"

	"github.com/attune/attune/core"
	"github.com/attune/attune/evaluators/loopnest/internal/nest"
)

// A Plan is a variant with all its parameters.
type Plan struct {
	*Variant
	// Unroll is by loop, and counts vectors for the one that is vectorised.
	Unroll []int
	// Step is the iterations of each loop that one register tile covers, and Tile
	// those of a cache tile: a multiple of Step, or the whole loop.
	Step, Tile []int
	// Prefetch is by array, in steps of the inner loop.
	Prefetch map[*nest.Array]int
}

// Lanes returns the number of elements in a vector.
func (m *Model) Lanes() int { return max(1, m.VectorBytes/m.ElementSize()) }

func (m *Model) lanes(v *Variant, loop int) int {
	if loop == v.Vector {
		return m.Lanes()
	}
	return 1
}

func (m *Model) unrollName(loop int) string { return "U_" + m.Loops[loop].Name }
func (m *Model) tileName(loop int) string   { return "T_" + m.Loops[loop].Name }
func prefetchName(a *nest.Array) string     { return "P_" + a.Name }

// TileParams names the parameters that decide a register tile.
func (m *Model) TileParams() []string {
	names := []string{"variant"}
	for loop := range m.Loops {
		names = append(names, m.unrollName(loop))
	}
	return names
}

// Plan reads a point of the model's space.
func (m *Model) Plan(p core.Point) Plan {
	plan := Plan{Prefetch: map[*nest.Array]int{}}
	name := p.Params["variant"].Name
	plan.Variant = m.Variants[slices.IndexFunc(m.Variants, func(v *Variant) bool { return v.Name == name })]
	for loop, l := range m.Loops {
		unroll := int(p.Params[m.unrollName(loop)].Int)
		tile := int(p.Params[m.tileName(loop)].Int)
		step := unroll * m.lanes(plan.Variant, loop)
		if tile < l.Count {
			tile = min(l.Count, max(step, tile/step*step))
		}
		plan.Unroll = append(plan.Unroll, unroll)
		plan.Step = append(plan.Step, step)
		plan.Tile = append(plan.Tile, tile)
	}
	for _, a := range m.Params {
		plan.Prefetch[a] = int(p.Params[prefetchName(a)].Int)
	}
	return plan
}

// A Span is some elements in a row, from At.
type Span struct{ At, Width int }

// Spans covers so many elements with vectors of up to so many lanes. Where they
// do not divide, the last vector goes back over the one before.
func Spans(elements, lanes int) (spans []Span) {
	for lanes > elements {
		lanes /= 2
	}
	for at := 0; at < elements; at += lanes {
		spans = append(spans, Span{min(at, elements-lanes), lanes})
	}
	return spans
}
