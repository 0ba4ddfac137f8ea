package model

import (
	"math"
	"slices"

	"github.com/attune/attune/core"
)

// An unrolling is a variant with its unroll factors, and its cycles.
type unrolling struct {
	*Variant
	node core.Point
	// arithmetic is for that alone. expected adds loads, latency and copies.
	arithmetic, expected float64
}

func (m *Model) listUnrollings(space *core.Space) (all []unrolling) {
	inside := m.Iterations()
	for _, l := range m.Loops {
		inside /= float64(l.Count)
	}
	for variant := range space.Children(core.Point{}) {
		for node := range space.Children(variant) {
			plan := m.Plan(node)
			arithmetic := m.cycles(plan, func(_ *Variant, sizes []float64) float64 { return m.work(sizes) / ports })
			all = append(all, unrolling{
				Variant:    plan.Variant,
				node:       node,
				arithmetic: inside * arithmetic,
				expected:   m.withMemory(plan.Variant, inside*m.cycles(plan, m.tileCycles)),
			})
		}
	}
	return all
}

// Clock returns the cycles a second of a core that peaks at so many operations.
func (m *Model) Clock(peak float64) float64 { return peak / (2 * ports * float64(m.Lanes())) }

// Bound returns the fewest cycles in which any point can do its arithmetic.
func (m *Model) Bound() float64 {
	least := math.Inf(1)
	for _, u := range m.unrollings {
		least = min(least, u.arithmetic)
	}
	return least
}

// Estimate returns the cycles of the best point below a node, scaled so that the
// root has the bound: the model knows which of two is faster better than it knows
// how much both are slowed.
func (m *Model) Estimate(node core.Point) float64 {
	least := math.Inf(1)
	leastOfAll := math.Inf(1)
	names := m.TileParams()
	for _, u := range m.unrollings {
		differs := func(name string) bool {
			value, decided := node.Params[name]
			return decided && value != u.node.Params[name]
		}
		leastOfAll = min(leastOfAll, u.expected)
		if u.expected < least && !slices.ContainsFunc(names, differs) {
			least = u.expected
		}
	}
	return m.Bound() * least / leastOfAll
}

// cycles sums a cost over the register tiles of a plan, edges included.
func (m *Model) cycles(plan Plan, cost func(v *Variant, sizes []float64) float64) float64 {
	v := plan.Variant
	unroll := plan.Unroll
	var sum func(loop int, sizes []float64) float64
	sum = func(loop int, sizes []float64) float64 {
		if loop == len(m.Loops) {
			return cost(v, sizes)
		}
		lanes := m.lanes(v, loop)
		step := unroll[loop] * lanes
		count := m.Loops[loop].Count
		total := float64(count/step) * sum(loop+1, append(sizes, float64(unroll[loop])))
		if rest := count % step; rest > 0 {
			total += sum(loop+1, append(sizes, float64(len(Spans(rest, lanes)))))
		}
		return total
	}
	return sum(0, nil)
}

// work counts the instructions of arithmetic in a register tile, where a product
// and a sum are one.
func (m *Model) work(sizes []float64) float64 {
	work := float64(max(1, (m.OwnOperations()+1)/2))
	for _, size := range sizes {
		work *= size
	}
	return work
}

// tileCycles is for one step of the inner loop: the most that arithmetic, loads
// or latency need, and a little for each, so that ties go to the leaner tile.
func (m *Model) tileCycles(v *Variant, sizes []float64) float64 {
	copies := func(has func(int) bool) float64 {
		product := 1.0
		for loop, size := range sizes {
			if has(loop) {
				product *= size
			}
		}
		return product
	}
	work := m.work(sizes)
	loads := 1.0
	wait := 1.0
	for _, r := range m.Refs() {
		if r.Has(v.Inner()) {
			loads += copies(r.Has)
		}
	}
	if v.Accumulates {
		wait = latency
	}
	if v.Accumulates && v.Vector != v.Inner() {
		wait *= sizes[v.Inner()]
	}
	return max(work/ports, loads/ports, wait) + (work+loads)/20
}

// panels reports whether a variant sweeps register tiles over panels that it reuses.
func (v *Variant) panels() bool { return v.Accumulates && v.Vector != v.Inner() && len(v.Outer()) > 1 }

// withMemory adds, to a variant's cycles, what its copies cost and what it loses
// without them. The shares are rough: they only order the starts.
func (m *Model) withMemory(v *Variant, cycles float64) float64 {
	total := cycles
	for _, r := range m.Reads {
		switch across := v.Across(r); {
		case !v.panels() || across < 0:
		case slices.Contains(v.Copied, r) && r.Coefficients[across] == 1:
			total += 2 * float64(r.Array.Len()) / float64(m.Lanes())
		case slices.Contains(v.Copied, r):
			total += float64(r.Array.Len())
		case r.Array.Len()*m.ElementSize() > m.L2/2:
			total += cycles / 10
		}
	}
	// With the vectors' loop outermost, their panel is the one that stays in L1.
	if v.panels() && v.Vector != v.Order[0] {
		total += cycles / 100
	}
	return total
}
