package ranking

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/attune/attune/core/search"
	"github.com/attune/attune/core/stats"
)

// bestLookingRuns is how many runs of a noisy problem say how good its best point is.
const bestLookingRuns = 5

// A scale turns a problem's costs into scores: (random − cost) ÷ (random − optimum).
type scale struct {
	*Problem
	// optimum is the least cost known.
	optimum, worst float64
	// places counts those of the baseline that are scored.
	places int
}

func newScale(p *Problem) scale {
	s := scale{Problem: p, optimum: p.bestKnown(), worst: p.Baseline.Worst, places: len(p.Baseline.Places)}
	if !isFinite(s.worst) {
		s.worst = s.optimum
		for _, curve := range p.Curves {
			s.worst = slices.Max(append(finiteOnly(curve.Costs), s.worst))
		}
	}
	if p.Baseline.Least <= s.optimum && p.Noise != Measured {
		s.places = p.Baseline.Unsettled
	}
	return s
}

// bestKnown returns the optimum, or else the least cost that was found.
func (p *Problem) bestKnown() float64 {
	if p.Noise == Measured {
		return p.bestKnownWithNoise()
	}
	least := p.Baseline.Least
	for _, curve := range p.Curves {
		least = min(least, slices.Min(curve.Costs))
	}
	return least
}

// bestKnownWithNoise does not take the least result, which would be the luckiest. It chooses runs by what their
// searches saw, and takes what was measured of them afresh. It is never worse than a strategy's median.
func (p *Problem) bestKnownWithNoise() float64 {
	least := slices.Min(p.Baseline.Costs)
	if len(p.Curves) == 0 {
		return least
	}
	bySeen := func(a, b search.Curve) int { return cmp.Compare(a.Seen, b.Seen) }
	sorted := slices.SortedStableFunc(slices.Values(p.Curves), bySeen)
	least = min(least, medianResult(sorted[:min(len(sorted), bestLookingRuns)]))
	byStrategy := map[string][]search.Curve{}
	for _, curve := range p.Curves {
		byStrategy[curve.Strategy] = append(byStrategy[curve.Strategy], curve)
	}
	for _, curves := range byStrategy {
		least = min(least, medianResult(curves))
	}
	return least
}

func results(curves []search.Curve) []float64 {
	return mapSlice(curves, func(c search.Curve) float64 { return c.Last() })
}

func medianResult(curves []search.Curve) float64 { return stats.Median(results(curves)) }

// score returns a run's: the mean over the places, or that of its result alone.
func (s scale) score(c search.Curve, finalOnly bool) float64 {
	if finalOnly {
		return s.scoreOf(c.Last(), s.places-1)
	}
	scores := make([]float64, s.places)
	for i := range scores {
		scores[i] = s.scoreAt(c, i)
	}
	return stat.Mean(scores, nil)
}

func (s scale) scoreAt(c search.Curve, place int) float64 {
	return s.scoreOf(s.Budget.costAt(c, s.Baseline.Places[place]), place)
}

// scoreOf is 0 where random search has nothing left to gain.
// A gap within the noise is not known, and counts as the noise.
func (s scale) scoreOf(cost float64, place int) float64 {
	random := min(s.Baseline.Costs[place], s.worst)
	gap := max(random-s.optimum, s.Baseline.Noise)
	if !(gap > 1e-12*math.Abs(s.optimum)) {
		return 0
	}
	return (random - min(cost, s.worst)) / gap
}
