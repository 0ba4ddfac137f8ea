// Package stats holds the statistics of races and comparisons. Its tests assume no
// distribution: times and best costs are skewed, and full of ties. gonum has none of them.
package stats

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"
)

// Alpha is the chance of error that intervals and verdicts allow.
const Alpha = 0.05

// Median needs at least one value.
func Median(values []float64) float64 {
	sorted := slices.Sorted(slices.Values(values))
	return sorted[(len(sorted)-1)/2]/2 + sorted[len(sorted)/2]/2
}

// MedianInterval returns the two values that hold the true median with a chance
// of at least 95%. Fewer than six cannot, and give their whole span.
func MedianInterval(values []float64) [2]float64 {
	sorted := slices.Sorted(slices.Values(values))
	k := valuesOutside(len(sorted))
	return [2]float64{sorted[k], sorted[len(sorted)-1-k]}
}

// MedianConfidence is that chance, for so many values.
func MedianConfidence(n int) float64 {
	return 1 - 2*distuv.Binomial{N: float64(n), P: 0.5}.CDF(float64(valuesOutside(n)))
}

// valuesOutside is how many of n lie below the median's interval.
func valuesOutside(n int) int {
	below := distuv.Binomial{N: float64(n), P: 0.5}
	k := 0
	for below.CDF(float64(k+1)) <= Alpha/2 {
		k++
	}
	return k
}

// MeanInterval is Student's 95% interval of the mean. It is NaN for one value.
func MeanInterval(values []float64) [2]float64 {
	n := float64(len(values))
	if n < 2 {
		return [2]float64{math.NaN(), math.NaN()}
	}
	mean, deviation := stat.MeanStdDev(values, nil)
	margin := distuv.StudentsT{Sigma: 1, Nu: n - 1}.Quantile(1-Alpha/2) * deviation / math.Sqrt(n)
	return [2]float64{mean - margin, mean + margin}
}

// ShareInterval is Clopper and Pearson's 95% interval for the chance of a win.
func ShareInterval(wins, losses int) [2]float64 {
	interval := [2]float64{0, 1}
	if wins > 0 {
		interval[0] = distuv.Beta{Alpha: float64(wins), Beta: float64(losses + 1)}.Quantile(Alpha / 2)
	}
	if losses > 0 {
		interval[1] = distuv.Beta{Alpha: float64(wins + 1), Beta: float64(losses)}.Quantile(1 - Alpha/2)
	}
	return interval
}

// Holm corrects p-values for their number.
func Holm(p []float64) []float64 {
	corrected := make([]float64, len(p))
	highest := 0.0
	for place, i := range ascendingOrder(p) {
		highest = max(highest, min(1, float64(len(p)-place)*p[i]))
		corrected[i] = highest
	}
	return corrected
}
