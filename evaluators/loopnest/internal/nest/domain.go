package nest

import "slices"

// A Guard is a bound of Loop that depends on loops outside it. Its coefficient
// for Loop is 1 for a lower bound, and -1 for an upper.
type Guard struct {
	Affine
	Loop int
}

// Span returns the least and the greatest value of a within the box.
func (n *Nest) Span(a Affine) (low, high int) {
	low, high = a.Constant, a.Constant
	for loop, c := range a.Coefficients {
		reach := c * (n.Loops[loop].Count - 1)
		low += min(0, reach)
		high += max(0, reach)
	}
	return low, high
}

// reach returns bounds on a within the guards, which it substitutes for their
// counters from the inside out.
func (n *Nest) reach(a Affine) (low, high int) {
	greatest := func(a Affine) int {
		_, inBox := n.Span(a)
		for _, g := range slices.Backward(n.Guards) {
			if c := a.Coefficients[g.Loop] * g.Coefficients[g.Loop]; c < 0 {
				a = a.plus(-c, g.Affine)
			}
		}
		_, guarded := n.Span(a)
		return min(inBox, guarded)
	}
	return -greatest(a.plus(-2, a)), greatest(a)
}

// InBox reports whether a reference stays in its array even where a guard fails.
func (n *Nest) InBox(r *Ref) bool {
	low, high := n.Span(r.Affine)
	return low >= 0 && high < r.Array.Len()
}

// Iterations counts the assignments.
func (n *Nest) Iterations() float64 { return n.IterationsOf(n.Loops[0].Count) }

// IterationsOf counts those of the first so many iterations of the outermost loop.
// Past a million lines of the innermost, it counts a sample.
func (n *Nest) IterationsOf(first int) float64 {
	at := make([]int, len(n.Loops))
	samples := []int{1, 1, 1e6, 1e3, 1e2}[len(n.Loops)]
	var count func(loop, last int) float64
	count = func(loop, last int) (sum float64) {
		from := 0
		matters := false
		for _, g := range n.Guards {
			matters = matters || g.Loop > loop && g.Has(loop)
			if g.Loop != loop {
				continue
			}
			rest := g.Constant
			for outer := range loop {
				rest += g.Coefficients[outer] * at[outer]
			}
			if g.Coefficients[loop] > 0 {
				from = max(from, -rest)
			} else {
				last = min(last, rest)
			}
		}
		stride := max(1, last+1-from)
		if matters {
			stride = (stride + samples - 1) / samples
		}
		for ; from <= last; from += stride {
			width := min(stride, last+1-from)
			within := 1.0
			at[loop] = from + width/2
			if loop+1 < len(n.Loops) {
				within = count(loop+1, n.Loops[loop+1].Count-1)
			}
			sum += float64(width) * within
		}
		return sum
	}
	return count(0, first-1)
}
