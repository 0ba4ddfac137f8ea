package stats

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/integrate/quad"
	"gonum.org/v1/gonum/stat/distuv"
)

// Ranks gives the least value the rank 1. Equal values share the mean of their ranks.
func Ranks(values []float64) []float64 {
	order := ascendingOrder(values)
	ranks := make([]float64, len(values))
	for first, end := 0, 0; first < len(order); first = end {
		end = first + 1
		for end < len(order) && values[order[end]] == values[order[first]] {
			end++
		}
		for _, i := range order[first:end] {
			ranks[i] = float64(first+end+1) / 2
		}
	}
	return ranks
}

// ascendingOrder returns the indices of the values, that of the least first.
func ascendingOrder(values []float64) []int {
	order := make([]int, len(values))
	for i := range order {
		order[i] = i
	}
	slices.SortFunc(order, func(a, b int) int { return cmp.Compare(values[a], values[b]) })
	return order
}

// MeanRanks ranks the treatments within each block, which has a value for each, and averages over the blocks.
func MeanRanks(blocks [][]float64) []float64 {
	means := make([]float64, len(blocks[0]))
	for _, block := range blocks {
		for i, rank := range Ranks(block) {
			means[i] += rank
		}
	}
	for i := range means {
		means[i] /= float64(len(blocks))
	}
	return means
}

// Friedman tests whether any of the treatments differ. Its statistic is corrected for ties.
func Friedman(blocks [][]float64) (chiSquared, p float64) {
	n := float64(len(blocks))
	k := float64(len(blocks[0]))
	middle := (k + 1) / 2
	var betweenTreatments, total float64
	for _, mean := range MeanRanks(blocks) {
		betweenTreatments += n * n * (mean - middle) * (mean - middle)
	}
	for _, block := range blocks {
		for _, rank := range Ranks(block) {
			total += (rank - middle) * (rank - middle)
		}
	}
	if total == 0 {
		return 0, 1
	}
	chiSquared = (k - 1) * betweenTreatments / total
	return chiSquared, distuv.ChiSquared{K: k - 1}.Survival(chiSquared)
}

// CriticalDifference is Nemenyi's: the least difference of two mean ranks that is significant.
func CriticalDifference(treatments, blocks int) float64 {
	k := float64(treatments)
	q := leastWhere(0, 20, func(q float64) bool { return chanceOfRangeAtMost(q, k) >= 1-Alpha })
	return q * math.Sqrt(k*(k+1)/(12*float64(blocks)))
}

// chanceOfRangeAtMost is that for the range of k standard normal values.
func chanceOfRangeAtMost(q, k float64) float64 {
	normal := distuv.UnitNormal
	density := func(z float64) float64 { return k * normal.Prob(z) * math.Pow(normal.CDF(z)-normal.CDF(z-q), k-1) }
	return quad.Fixed(density, -10, 10, 200, nil, 0)
}

// leastWhere returns the least number above low at which a condition holds. That must then hold up to high.
func leastWhere(low, high float64, holds func(float64) bool) float64 {
	for {
		middle := low/2 + high/2
		if !(low < middle && middle < high) {
			return high
		}
		if holds(middle) {
			high = middle
		} else {
			low = middle
		}
	}
}
