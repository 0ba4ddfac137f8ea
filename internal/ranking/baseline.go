package ranking

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/attune/attune/core/search"
)

const (
	// timeSteps is the number of places at which a budget in time is scored.
	timeSteps = 200
	// settledChance is that of having the optimum, from which on random search leaves too little to gain.
	settledChance = 0.95
)

// A Baseline is what random search is expected to find. Scores are measured from it.
type Baseline struct {
	// Places are trials, or seconds. Costs has the expected result at each.
	Places, Costs []float64
	// Unsettled counts the first places, at which random search may well lack the Least.
	Unsettled int
	// Least and Worst are the costs of the best and the worst point that works. Before its
	// first success, a run counts as having the worst. Both are +Inf if no point works.
	Least, Worst float64
	// Points is the number of those that it is worked out from, and IsWhole says that they are all.
	Points  int
	IsWhole bool
	// Noise is that of a [search.Population].
	Noise float64
}

// NewBaseline takes the population of each target.
func NewBaseline(populations []search.Population, budget Budget) Baseline {
	b := Baseline{IsWhole: true}
	var (
		targets []sortedCosts
		largest int
		isNoisy bool
	)
	for _, p := range populations {
		costs := newSortedCosts(p.Costs)
		targets = append(targets, costs)
		b.Least += costs[0]
		b.Worst += costs[len(costs)-1]
		b.Points += len(costs)
		b.IsWhole = b.IsWhole && p.IsWhole
		b.Noise += p.Noise
		largest = max(largest, len(costs))
		isNoisy = isNoisy || p.Seen != nil
	}
	if budget.Trials == 0 || budget.Trials > largest {
		budget.Trials = largest
	}
	b.Places = budget.places()
	var chances []float64
	if budget.Time == 0 {
		b.Costs, chances = expectedBests(targets, budget.Trials)
	}
	if (budget.Time > 0 || isNoisy) && isFinite(b.Worst) {
		simulated := simulate(populations, targets, budget)
		if budget.Time > 0 {
			b.Costs = simulated.best
			chances = simulated.hasLeast
		}
		for i, loss := range simulated.lossToNoise {
			b.Costs[i] += loss
		}
	}
	if !isFinite(b.Worst) {
		b.Costs = slices.Repeat([]float64{math.Inf(1)}, len(b.Places))
	}
	b.Unsettled = len(b.Places)
	if i := slices.IndexFunc(chances, func(chance float64) bool { return chance >= settledChance }); i >= 0 {
		b.Unsettled = max(1, i)
	}
	return b
}

// NewBaselineOfRuns takes the mean of some runs of random search.
func NewBaselineOfRuns(curves []search.Curve, budget Budget) Baseline {
	b := Baseline{Least: math.Inf(1), Worst: math.Inf(1)}
	var costs []float64
	longest := 1
	for _, c := range curves {
		costs = append(costs, finiteOnly(c.Costs)...)
		b.Points += len(c.Costs)
		longest = max(longest, len(c.Costs))
	}
	if len(costs) > 0 {
		b.Least, b.Worst = slices.Min(costs), slices.Max(costs)
	}
	budget.Trials = longest
	b.Places = budget.places()
	b.Unsettled = len(b.Places)
	for _, place := range b.Places {
		reached := mapSlice(curves, func(c search.Curve) float64 { return min(budget.costAt(c, place), b.Worst) })
		b.Costs = append(b.Costs, stat.Mean(reached, nil))
	}
	return b
}

// places returns those at which runs are scored.
func (b Budget) places() []float64 {
	count, step := b.Trials, 1.0
	if b.Time > 0 {
		count, step = timeSteps, b.Time.Seconds()/timeSteps
	}
	places := make([]float64, count)
	for i := range places {
		places[i] = float64(i+1) * step
	}
	return places
}

// sortedCosts are those of a population, in which a failure has the cost of the worst point that works.
type sortedCosts []float64

func newSortedCosts(costs []float64) sortedCosts {
	sorted := slices.Sorted(slices.Values(costs))
	if len(sorted) == 0 {
		return sortedCosts{math.Inf(1)}
	}
	for i := 1; i < len(sorted); i++ {
		if math.IsInf(sorted[i], 1) {
			sorted[i] = sorted[i-1]
		}
	}
	return sorted
}

// expectedBests returns, after each trial, the sum of the targets' expected best,
// and the chance that all have their least.
func expectedBests(targets []sortedCosts, trials int) (costs, chances []float64) {
	costs = make([]float64, trials)
	chances = slices.Repeat([]float64{1}, trials)
	for _, target := range targets {
		for i := range trials {
			cost, chance := target.bestOf(min(i+1, len(target)))
			costs[i] += cost
			chances[i] *= chance
		}
	}
	return costs, chances
}

// bestOf returns the expected least of n costs that are drawn without replacement, and the chance that it
// is the least of all. For a sample, that is the mean over all its subsets of that size.
func (c sortedCosts) bestOf(n int) (expected, chanceOfLeast float64) {
	const negligible = 1e-16
	expected = c[0]
	chanceOfLeast = 1
	// missesAll is the chance that no draw is among the first i costs.
	missesAll := 1.0
	for i := 1; i <= len(c)-n && missesAll > negligible; i++ {
		left := float64(len(c) - i + 1)
		missesAll *= (left - float64(n)) / left
		if c[i] == c[i-1] {
			continue
		}
		expected += missesAll * (c[i] - c[i-1])
		if c[i-1] == c[0] {
			chanceOfLeast = 1 - missesAll
		}
	}
	return expected, chanceOfLeast
}
