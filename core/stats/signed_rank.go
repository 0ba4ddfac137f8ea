package stats

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat/distuv"
)

// Every pattern of signs is counted up to exactUpTo pairs or, with ties or zeros, up to exactWithTiesUpTo.
// Those are SciPy's limits, but the second counts only the pairs that differ: with few of them,
// the normal approximation finds differences that are not there.
const (
	exactUpTo         = 50
	exactWithTiesUpTo = 13
)

// SignedRank is Wilcoxon's test of paired differences. It returns the two-sided
// p-value, and a direction from -1, if all are negative, to 1. Zeros are dropped, and
// ties share their rank.
func SignedRank(differences []float64) (p, direction float64) {
	d := slices.DeleteFunc(slices.Clone(differences), func(x float64) bool { return x == 0 })
	if len(d) == 0 {
		return 1, 0
	}
	sizes := make([]float64, len(d))
	for i, x := range d {
		sizes[i] = math.Abs(x)
	}
	ranks := Ranks(sizes)
	var positive float64
	for i, x := range d {
		if x > 0 {
			positive += ranks[i]
		}
	}
	total := floats.Sum(ranks)
	excess := 2*positive - total
	isPlain := len(slices.Compact(slices.Sorted(slices.Values(sizes)))) == len(differences)
	if len(d) <= exactWithTiesUpTo || isPlain && len(d) <= exactUpTo {
		p = chanceOfSumAtMost(ranks, min(positive, total-positive))
	} else {
		p = distuv.UnitNormal.CDF(-math.Abs(excess) / floats.Norm(ranks, 2))
	}
	return min(1, 2*p), excess / total
}

// chanceOfSumAtMost takes each rank into the sum on the toss of a coin.
func chanceOfSumAtMost(ranks []float64, most float64) float64 {
	// Ranks are doubled, so that shared ones are whole.
	ways := make([]float64, int(2*most)+1)
	ways[0] = 1
	for _, rank := range ranks {
		doubled := int(2 * rank)
		for sum := len(ways) - 1; sum >= doubled; sum-- {
			ways[sum] += ways[sum-doubled]
		}
	}
	return math.Ldexp(floats.Sum(ways), -len(ranks))
}

// HodgesLehmann estimates the typical one of some paired differences, as the median of the means of any two.
// Its interval holds the shifts that [SignedRank] would not reject, and is NaN for fewer than six.
func HodgesLehmann(differences []float64) (estimate float64, interval [2]float64) {
	sorted := slices.Sorted(slices.Values(differences))
	count := len(sorted) * (len(sorted) + 1) / 2
	estimate = nthMeanOfTwo(sorted, (count+1)/2)/2 + nthMeanOfTwo(sorted, count/2+1)/2
	outside := criticalRankSum(len(sorted))
	if outside < 0 {
		return estimate, [2]float64{math.NaN(), math.NaN()}
	}
	return estimate, [2]float64{nthMeanOfTwo(sorted, outside+1), nthMeanOfTwo(sorted, count-outside)}
}

// criticalRankSum returns the largest that is significant for n pairs, or -1.
func criticalRankSum(n int) int {
	ranks := make([]float64, n)
	for i := range ranks {
		ranks[i] = float64(i + 1)
	}
	if n > exactUpTo {
		deviation := floats.Norm(ranks, 2) / 2
		return int(floats.Sum(ranks)/2 + distuv.UnitNormal.Quantile(Alpha/2)*deviation - 0.5)
	}
	sum := -1
	for chanceOfSumAtMost(ranks, float64(sum+1)) <= Alpha/2 {
		sum++
	}
	return sum
}

// nthMeanOfTwo counts from 1. It searches by value, since there can be too many to list.
func nthMeanOfTwo(sorted []float64, n int) float64 {
	hasEnough := func(limit float64) bool {
		count := 0
		j := len(sorted) - 1
		for i := range sorted {
			for j >= i && (sorted[i]+sorted[j])/2 > limit {
				j--
			}
			count += max(0, j-i+1)
		}
		return count >= n
	}
	if hasEnough(sorted[0]) {
		return sorted[0]
	}
	return leastWhere(sorted[0], sorted[len(sorted)-1], hasEnough) + 0
}
