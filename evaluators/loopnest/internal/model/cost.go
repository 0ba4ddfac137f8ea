package model

import "slices"

// cycles models the register tiles of a variant, edges included. It leaves the
// caches out.
func (m *Model) cycles(v *Variant, unroll []int) float64 {
	var sum func(loop int, sizes []float64) float64
	sum = func(loop int, sizes []float64) float64 {
		if loop == len(m.Loops) {
			return m.tileCycles(v, sizes)
		}
		lanes := m.lanes(v, loop)
		step, count := unroll[loop]*lanes, m.Loops[loop].Count
		total := float64(count/step) * sum(loop+1, append(sizes, float64(unroll[loop])))
		if rest := count % step; rest > 0 {
			total += sum(loop+1, append(sizes, float64(len(Spans(rest, lanes)))))
		}
		return total
	}
	return sum(0, nil)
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
	work, loads, wait := copies(func(int) bool { return true })*float64((m.Operations()+1)/2), 1.0, 1.0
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
