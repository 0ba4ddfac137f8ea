package ranking

// This file follows Willemsen and others, "A Methodology for Comparing Auto-Tuning Optimization Algorithms"
// (2024), in the form in which their package autotuning_methodology 1.1 computes it.

import (
	"cmp"
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"time"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/interp"
	"gonum.org/v1/gonum/stat"

	"github.com/attune/attune/core/search"
	"github.com/attune/attune/core/stats"
)

const (
	// cutoffMargin is how far beyond both ends of the range the trials count.
	cutoffMargin = 0.1
	// methodologySteps is the number of times at which the curves are compared.
	methodologySteps = 2000
	// The authors' package fits a curve to samples that it draws with no seed, so its score varies from
	// call to call. attune gives the mean of as many calls as take methodologyFits fits together.
	methodologyFits = 3000
)

// A Cutoff is where the scored range of a run starts and ends. Each is the share of the way
// from the median point to the optimum that random search is then expected to have come.
type Cutoff struct{ Start, End float64 }

// Methodology holds a problem's figures by that methodology.
type Methodology struct {
	Cutoff Cutoff
	// Trials and Seconds are the start and the end of the range. Seconds is zero for a table without times.
	Trials  [2]int
	Seconds [2]float64
	// Scores has each strategy's, which is NaN if it had no trial in the range.
	Scores map[string]float64
}

// A MethodologyScale knows a table well enough to give its budget and its scores.
type MethodologyScale struct {
	Methodology
	// costs are those of the points that work, in order.
	costs []float64
	// hasTimes is false if each trial counts as one second.
	hasTimes bool
	// meanSeconds is what random search takes for each point that works.
	meanSeconds float64
	from, to    float64
}

// NewMethodologyScale takes all points of a table.
func NewMethodologyScale(p search.Population, cutoff Cutoff) (*MethodologyScale, error) {
	m := &MethodologyScale{costs: slices.Sorted(slices.Values(finiteOnly(p.Costs)))}
	if len(m.costs) == 0 {
		return nil, errors.New("no point of the table works")
	}
	m.Cutoff = cutoff
	m.Trials = [2]int{m.trialsToReach(cutoff.Start), m.trialsToReach(cutoff.End)}
	if m.Trials[1] <= m.Trials[0] {
		return nil, errors.New("random search reaches the cut-off as soon as its start, which leaves nothing to score; " +
			"raise --cutoff, or lower --cutoff-start")
	}
	seconds := p.Seconds
	m.hasTimes = stats.Median(seconds) > 0
	if !m.hasTimes {
		seconds = slices.Repeat([]float64{1}, len(seconds))
	}
	m.from = float64(m.Trials[0]) * stats.Median(seconds)
	m.to = float64(m.Trials[1]) * stats.Median(seconds)
	if m.hasTimes {
		m.Seconds = [2]float64{m.from, m.to}
	}
	for i, cost := range p.Costs {
		if isFinite(cost) {
			m.meanSeconds += seconds[i] / float64(len(m.costs))
		} else {
			m.meanSeconds += seconds[i] / float64(len(p.Costs))
		}
	}
	return m, nil
}

// trialsToReach returns after how many random search is expected to have come a share of the way.
func (m *MethodologyScale) trialsToReach(share float64) int {
	target := m.costs[0] + (stats.Median(m.costs)-m.costs[0])*(1-share)
	asGood := floats.Count(func(cost float64) bool { return cost <= target }, m.costs)
	return int(math.Ceil(float64(len(m.costs)-asGood) / float64(asGood+1)))
}

// Budget returns the end of the range, with its margin.
func (m *MethodologyScale) Budget() Budget {
	end := m.to * (1 + cutoffMargin)
	if !m.hasTimes {
		return Budget{Trials: int(math.Ceil(end))}
	}
	return Budget{Time: time.Duration(end * 1e9)}
}

// Score returns the figures of a problem whose runs had that budget.
func (m *MethodologyScale) Score(p *Problem, strategies []string) *Methodology {
	result := m.Methodology
	result.Scores = map[string]float64{}
	times := floats.Span(make([]float64, methodologySteps), m.from, m.to)
	random := m.randomCurve(times)
	for _, strategy := range strategies {
		var scores []float64
		for i, cost := range m.strategyCurve(p.CurvesOf(strategy), times) {
			scores = append(scores, (cost-random[i])/(m.costs[0]-random[i]))
		}
		result.Scores[strategy] = stat.Mean(finiteOnly(scores), nil)
	}
	return &result
}

// randomCurve has, at each time, the cost at the place in the order that random search is expected to have reached.
func (m *MethodologyScale) randomCurve(times []float64) []float64 {
	trials := mapSlice(times, func(t float64) float64 { return math.RoundToEven(max(1, t/m.meanSeconds)) })
	trials = slices.Compact(trials)
	n := float64(len(m.costs))
	costs := mapSlice(trials, func(k float64) float64 {
		fromWorst := min(n-1, math.RoundToEven(k*(n+1)/(k+1)))
		return m.costs[int(n-1-fromWorst)]
	})
	if len(trials) == 1 {
		return slices.Repeat(costs, len(times))
	}
	var smooth interp.FritschButland
	_ = smooth.Fit(trials, costs) // It always returns nil.
	return mapSlice(floats.Span(make([]float64, len(times)), trials[0], trials[len(trials)-1]), smooth.Predict)
}

// strategyCurve pools the trials of all runs, and fits their places in the order.
// It is nil if no trial is in the range.
func (m *MethodologyScale) strategyCurve(curves []search.Curve, times []float64) []float64 {
	var (
		points []fitPoint
		ends   []float64
	)
	for _, c := range curves {
		for i, cost := range c.Costs {
			seconds := m.secondsAfter(c, i)
			if isFinite(cost) && m.from*(1-cutoffMargin) <= seconds && seconds <= m.to*(1+cutoffMargin) {
				place, _ := slices.BinarySearch(m.costs, cost)
				points = append(points, fitPoint{seconds, float64(place)})
			}
		}
		if isFinite(c.Last()) {
			ends = append(ends, m.secondsAfter(c, len(c.Costs)-1))
		}
	}
	if len(points) == 0 {
		return nil
	}
	// Once half of the runs have ended, the rest are no fair sample.
	end := stats.Median(ends)
	times = mapSlice(times, func(t float64) float64 { return min(t, end) })
	slices.SortFunc(points, func(a, b fitPoint) int { return cmp.Compare(a.x, b.x) })

	rng := rand.New(rand.NewPCG(1, 1))
	runs := max(3, len(curves))
	repeats := max(1, methodologyFits/runs)
	costs := make([]float64, len(times))
	for range repeats {
		for i, place := range baggedFit(rng, points, runs, times) {
			costs[i] += m.costs[min(len(m.costs)-1, int(math.RoundToEven(place)))] / float64(repeats)
		}
	}
	return costs
}

func (m *MethodologyScale) secondsAfter(c search.Curve, trial int) float64 {
	if !m.hasTimes {
		return float64(trial + 1)
	}
	return c.Spent[trial].Seconds()
}
