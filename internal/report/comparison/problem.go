// Package comparison turns the runs of several strategies into standings, and
// writes them for people and for programs.
package comparison

import (
	"math"
	"slices"

	"github.com/attune/attune/core"
	"github.com/attune/attune/core/search"
	"github.com/attune/attune/core/stats"
)

// A Problem holds the runs on one problem. Every strategy has the same seeds.
type Problem struct {
	Name      string
	Objective core.Objective
	// Curves are by seed, then by strategy.
	Curves []search.Curve
	// Random holds the runs of random search, which scores are measured from.
	Random []search.Curve
	// Optimum is the least cost of any point, or +Inf if that is not known.
	Optimum float64
}

// costRange returns the least cost known, and the greatest that a curve has.
func (p *Problem) costRange() (least, greatest float64) {
	least, greatest = p.Optimum, math.Inf(-1)
	for _, curve := range slices.Concat(p.Curves, p.Random) {
		for _, cost := range curve.Costs {
			if !math.IsInf(cost, 1) {
				least, greatest = min(least, cost), max(greatest, cost)
			}
		}
	}
	return least, greatest
}

func (p *Problem) strategies() (names []string) {
	for _, curve := range p.Curves {
		if !slices.Contains(names, curve.Strategy) {
			names = append(names, curve.Strategy)
		}
	}
	return names
}

func (p *Problem) curvesOf(strategy string) []search.Curve {
	return slices.DeleteFunc(slices.Clone(p.Curves), func(c search.Curve) bool { return c.Strategy != strategy })
}

// longestRun returns the most trials that a run has.
func (p *Problem) longestRun() (most int) {
	for _, curve := range p.Curves {
		most = max(most, len(curve.Costs))
	}
	return most
}

// bestAfter returns the best cost after trial i. A run that has stopped keeps its last.
func bestAfter(c search.Curve, i int) float64 { return c.Costs[min(i, len(c.Costs)-1)] }

func mapCurves[T any](curves []search.Curve, get func(search.Curve) T) (all []T) {
	for _, curve := range curves {
		all = append(all, get(curve))
	}
	return all
}

// scorer returns the score of a run: the mean, over its trials, of
// (best − random) ÷ (optimum − random). random is the mean best of random
// search after as many trials. Trials after which random search always has the
// optimum tell nothing apart, and are left out. Before its first success, a run
// counts as having the worst cost of any curve.
func (p *Problem) scorer() func(search.Curve) float64 {
	optimum, worst := p.costRange()
	gaps := make([]float64, p.longestRun())
	for i := range gaps {
		for _, curve := range p.Random {
			gaps[i] += (min(bestAfter(curve, i), worst) - optimum) / float64(len(p.Random))
		}
	}
	return func(c search.Curve) float64 {
		sum := 0.0
		counted := 0
		for i, gap := range gaps {
			if gap > 0 {
				sum = sum + 1 - (min(bestAfter(c, i), worst)-optimum)/gap
				counted++
			}
		}
		return sum / float64(max(1, counted))
	}
}

// An Estimate is a median over seeds, and its 95% interval.
type Estimate struct {
	Median   number    `json:"median"`
	Interval [2]number `json:"interval"`
}

// estimate turns costs into values of the objective.
func (p *Problem) estimate(costs []float64) Estimate {
	ends := stats.MedianInterval(costs)
	if p.Objective.Maximize {
		slices.Reverse(ends[:])
	}
	value := func(cost float64) number { return number(p.Objective.Value(cost)) }
	return Estimate{value(stats.Median(costs)), [2]number{value(ends[0]), value(ends[1])}}
}

// A Reach is how soon runs came within some share of the best known.
type Reach struct {
	// Trials is the median, and infinite unless more than half of the runs did.
	Trials number `json:"trials"`
	Runs   int    `json:"runs"`
}

func (p *Problem) reach(curves []search.Curve, share float64) (r Reach) {
	optimum, _ := p.costRange()
	r.Trials = number(stats.Median(mapCurves(curves, func(c search.Curve) float64 {
		i := slices.IndexFunc(c.Costs, func(cost float64) bool { return cost <= optimum+share*math.Abs(optimum) })
		if i < 0 {
			return math.Inf(1)
		}
		r.Runs++
		return float64(i + 1)
	})))
	return r
}
