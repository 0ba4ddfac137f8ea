// Package stats holds the statistics of races and comparisons. All are free of
// any assumption about the distribution: times and best costs are skewed, and
// full of ties. gonum has none of the tests.
package stats

import (
	"cmp"
	"math"
	"slices"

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
	below := distuv.Binomial{N: float64(len(sorted)), P: 0.5}
	k := 0
	for below.CDF(float64(k+1)) <= Alpha/2 {
		k++
	}
	return [2]float64{sorted[k], sorted[len(sorted)-1-k]}
}

// exactUpTo is the most pairs for which every pattern of signs is counted.
const exactUpTo = 50

// SignedRank is Wilcoxon's test of paired differences. It returns the two-sided
// p-value, and a direction from -1, if all are negative, to 1. Zeros are dropped, and
// ties share their rank.
func SignedRank(differences []float64) (p, direction float64) {
	d := slices.DeleteFunc(slices.Clone(differences), func(x float64) bool { return x == 0 })
	if len(d) == 0 {
		return 1, 0
	}
	slices.SortFunc(d, func(a, b float64) int { return cmp.Compare(math.Abs(a), math.Abs(b)) })
	// Ranks are doubled, so that shared ones are whole.
	var ranks []int
	var positive, total, squares int
	for first, end := 0, 0; first < len(d); first = end {
		for end < len(d) && math.Abs(d[end]) == math.Abs(d[first]) {
			end++
		}
		for _, x := range d[first:end] {
			rank := first + end + 1
			ranks = append(ranks, rank)
			total += rank
			squares += rank * rank
			if x > 0 {
				positive += rank
			}
		}
	}
	excess := float64(2*positive - total)
	if len(d) > exactUpTo {
		p = distuv.UnitNormal.CDF(-math.Abs(excess) / math.Sqrt(float64(squares)))
	} else {
		p = chanceOfSumAtMost(ranks, min(positive, total-positive))
	}
	return min(1, 2*p), excess / float64(total)
}

// chanceOfSumAtMost takes each rank into the sum on the toss of a coin.
func chanceOfSumAtMost(ranks []int, most int) (total float64) {
	ways := make([]float64, most+1)
	ways[0] = 1
	for _, rank := range ranks {
		for sum := most; sum >= rank; sum-- {
			ways[sum] += ways[sum-rank]
		}
	}
	for _, count := range ways {
		total += count
	}
	return math.Ldexp(total, -len(ranks))
}

// Holm corrects p-values for their number.
func Holm(p []float64) []float64 {
	order := make([]int, len(p))
	for i := range order {
		order[i] = i
	}
	slices.SortFunc(order, func(a, b int) int { return cmp.Compare(p[a], p[b]) })
	corrected := make([]float64, len(p))
	highest := 0.0
	for place, i := range order {
		highest = max(highest, min(1, float64(len(p)-place)*p[i]))
		corrected[i] = highest
	}
	return corrected
}
