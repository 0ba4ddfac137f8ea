// Package pareto compares points that have several costs, each of which is to be minimised.
package pareto

import (
	"cmp"
	"math"
	"slices"
)

// Covers reports whether a is no worse than b in any cost.
func Covers(a, b []float64) bool {
	for i := range a {
		if a[i] > b[i] {
			return false
		}
	}
	return true
}

// Dominates reports whether a covers b, and is better in some cost.
func Dominates(a, b []float64) bool { return Covers(a, b) && !slices.Equal(a, b) }

// Front returns the items that no other dominates, in the order of their costs. Of equal ones it keeps the first.
func Front[T any](items []T, costsOf func(T) []float64) (front []T) {
	byCosts := func(a, b T) int { return slices.Compare(costsOf(a), costsOf(b)) }
	for _, item := range slices.SortedStableFunc(slices.Values(items), byCosts) {
		coversIt := func(earlier T) bool { return Covers(costsOf(earlier), costsOf(item)) }
		if !slices.ContainsFunc(front, coversIt) {
			front = append(front, item)
		}
	}
	return front
}

// Itself is the costsOf of items that are costs.
func Itself(costs []float64) []float64 { return costs }

// Hypervolume returns the size of the region that the points dominate, as far as a reference point.
func Hypervolume(points [][]float64, reference []float64) float64 {
	isBeyond := func(p []float64) bool { return !Covers(p, reference) }
	return volume(Front(slices.DeleteFunc(slices.Clone(points), isBeyond), Itself), reference)
}

// volume takes a front. It adds up what each point has beyond those before it, as While,
// Bradstreet and Barone do in "A Fast Way of Calculating Exact Hypervolumes" (2012).
func volume(front [][]float64, reference []float64) (sum float64) {
	if len(reference) == 2 {
		top := reference[1]
		for _, p := range front {
			sum += (reference[0] - p[0]) * (top - p[1])
			top = p[1]
		}
		return sum
	}
	for i, p := range front {
		own := 1.0
		for k := 1; k < len(p); k++ {
			own *= reference[k] - p[k]
		}
		var shared [][]float64
		for _, earlier := range front[:i] {
			shared = append(shared, worseOf(earlier[1:], p[1:]))
		}
		sum += (reference[0] - p[0]) * (own - volume(Front(shared, Itself), reference[1:]))
	}
	return sum
}

func worseOf(a, b []float64) []float64 {
	worse := make([]float64, len(a))
	for i := range a {
		worse[i] = max(a[i], b[i])
	}
	return worse
}

// Reference returns a point that is worse than all of some, by a tenth of their span in each cost.
// Where they all have one cost, it is worse by a tenth of that.
func Reference(points [][]float64) []float64 {
	if len(points) == 0 {
		return nil
	}
	reference := make([]float64, len(points[0]))
	for k := range reference {
		low, high := math.Inf(1), math.Inf(-1)
		for _, p := range points {
			low = min(low, p[k])
			high = max(high, p[k])
		}
		reference[k] = high + cmp.Or(high-low, math.Abs(high), 1)/10
	}
	return reference
}
