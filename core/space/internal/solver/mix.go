package solver

import (
	"math/rand/v2"
	"slices"
)

// mixSweeps is how often each variable is drawn again, and mixTries the most draws that it gets each time.
const mixSweeps, mixTries = 10, 30

// mix takes the bias out of a valid assignment that has real variables. A descent gives the first of them most
// of a sum that they share. This is Gibbs sampling, with Neal's shrinking interval for each draw.
func (g *group) mix(rng *rand.Rand, at []int) {
	if !slices.ContainsFunc(g.variables, func(v int) bool { return g.domains[v].Function != nil }) {
		return
	}
	values := g.values(at, len(g.variables))
	for range mixSweeps {
		for _, depth := range rng.Perm(len(g.variables)) {
			g.drawAgain(rng, at, values, g.variables[depth])
		}
	}
}

// drawAgain gives one variable any value that the others allow. values are those of the assignment.
func (g *group) drawAgain(rng *rand.Rand, at []int, values []float64, v int) {
	d := g.domains[v]
	low, high := 0.0, 1.0
	for range mixTries {
		place := low + rng.Float64()*(high-low)
		i := min(int(place*float64(d.Len)), d.Len-1)
		if d.IndexAt != nil {
			i = d.IndexAt(place)
		}
		values[v] = d.Value(i)
		switch broken, _ := firstBroken(g.checks, values); {
		case broken < 0:
			at[v] = i
			return
		case i < at[v]:
			low = place
		default:
			high = place
		}
	}
	values[v] = d.Value(at[v])
}
