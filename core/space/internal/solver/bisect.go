package solver

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/attune/attune/core/space/internal/constraint"
)

// This file serves groups that are too large for a diagram.

// bisect returns the lowest index from low to high, or with a step of -1 the
// highest, that passes the checks of its depth and may pass the later ones.
func (g *group) bisect(at []int, depth, low, high, step int, effort *int) (int, bool) {
	v := g.variables[depth]
	values := g.values(at, depth)
	box := make([]constraint.Interval, len(values))
	for i, other := range g.variables {
		box[other] = constraint.Interval{Low: values[other], High: values[other]}
		if i > depth {
			box[other] = g.domains[other].span(0, g.domains[other].Len-1)
		}
	}
	checks, first := g.checksAt(depth)
	var search func(low, high int) (int, bool)
	search = func(low, high int) (int, bool) {
		box[v] = g.domains[v].span(low, high)
		*effort--
		if *effort < 0 || slices.ContainsFunc(g.checks[first:], func(c check) bool { return !c.Possible(box) }) {
			return 0, false
		}
		if low == high {
			values[v] = box[v].Low
			broken, _ := firstBroken(checks, values)
			return low, broken < 0
		}
		middle := low + (high-low)/2
		halves := [2][2]int{{low, middle}, {middle + 1, high}}
		if step < 0 {
			slices.Reverse(halves[:])
		}
		if i, ok := search(halves[0][0], halves[0][1]); ok {
			return i, true
		}
		return search(halves[1][0], halves[1][1])
	}
	return search(low, high)
}

// descend draws each variable from the span that those before it leave. It
// returns the inverse of the chance of what it drew, or 0 at a dead end. With
// snap it moves to an allowed value where it can, and the chance is void.
func (g *group) descend(rng *rand.Rand, at []int, snap bool, effort *int) float64 {
	weight := 1.0
	for depth, v := range g.variables {
		low, ok := g.seek(at, depth, 0, 1, effort)
		if !ok {
			return 0
		}
		high, _ := g.seek(at, depth, math.MaxInt, -1, effort)
		high = max(high, low)
		offset, chance := drawOffset(rng, high-low+1)
		last := low + offset
		if snap {
			last = high
		}
		at[v], ok = g.bisect(at, depth, low+offset, last, 1, effort)
		if !ok {
			return 0
		}
		weight /= chance
	}
	return weight
}

// drawOffset draws from 0 to n-1. It favours the ends: under a bound on a
// product, nearly all assignments lie there.
func drawOffset(rng *rand.Rand, n int) (offset int, chance float64) {
	span := math.Log(float64(n) + 1)
	switch fromEnd := min(n-1, int(math.Exp(rng.Float64()*span))-1); rng.IntN(3) {
	case 0:
		offset = fromEnd
	case 1:
		offset = n - 1 - fromEnd
	default:
		offset = rng.IntN(n)
	}
	near := func(distance int) float64 { return math.Log1p(1/float64(distance+1)) / span }
	return offset, (near(offset) + near(n-1-offset) + 1/float64(n)) / 3
}

func (g *group) draw(rng *rand.Rand, at []int, effort *int) bool {
	for ; *effort > 0; *effort -= deadEnd {
		if g.descend(rng, at, true, effort) > 0 {
			return true
		}
	}
	return false
}

// estimate returns about how many combinations pass the first few checks.
func (g *group) estimate(checks int) float64 {
	const maxDraws = 20_000
	partial := &group{domains: g.domains, variables: g.variables, checks: g.checks[:checks]}
	rng := rand.New(rand.NewPCG(1, 1))
	at := make([]int, len(g.domains))
	sum := 0.0
	draws := 0.0
	for effort := 4 * anchorEffort; effort > 0 && draws < maxDraws; draws++ {
		sum += partial.descend(rng, at, false, &effort)
	}
	return math.Round(sum / draws)
}

// probeDivisors draws assignments at which a divisor is zero, and reports one that
// nothing rules out. One that it misses is not valid.
func (g *group) probeDivisors() error {
	rng := rand.New(rand.NewPCG(1, 1))
	for _, c := range g.checks {
		for _, zero := range c.ZeroDivisors() {
			depth := max(0, slices.Index(g.variables, slices.Max(append(zero.Variables(), -1))))
			zeroGroup := &group{domains: g.domains, variables: g.variables, checks: []check{{zero, c.index, depth}}}
			at := make([]int, len(g.domains))
			for effort := usualEffort / 4; zeroGroup.draw(rng, at, &effort); {
				if broken, zeroDivisor := firstBroken(g.checks, g.values(at, len(g.variables))); zeroDivisor {
					return &ZeroDivisor{g.checks[broken].index, at}
				}
			}
		}
	}
	return nil
}
