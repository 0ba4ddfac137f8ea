package surrogate

import (
	"math"
	"slices"
	"sort"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
)

const (
	// rankShare is that of the ranks in the scores of a mixed space. The rest comes from the gaps to the best.
	rankShare = 0.3
	// Gaps are told apart from gapFloor to gapCeiling times the usual one.
	gapFloor, gapCeiling = 0.05, 10
)

// scores come from ranks, so that outliers, failures and the objective's scale
// do not matter. The square root spreads the best ranks apart.
func (s *search) scores() []float64 {
	sorted := slices.SortedFunc(slices.Values(s.samples), byCost)
	scores := make([]float64, len(sorted))
	for i, x := range s.samples {
		first, _ := slices.BinarySearchFunc(sorted, x, byCost)
		end := first + sort.Search(len(sorted)-first, func(j int) bool { return sorted[first+j].cost > x.cost })
		scores[i] = math.Sqrt(float64(first + end))
	}
	if s.mixed {
		// Among real numbers, ever smaller gains would each take the first rank, and the search would never look elsewhere.
		floats.Scale(rankShare, standardized(scores))
		floats.AddScaled(scores, 1-rankShare, standardized(s.gapScores(sorted)))
	}
	return standardized(scores)
}

// gapScores are the logarithms of the gaps to the best cost, in which gaps far below the usual one are all alike.
func (s *search) gapScores(sorted []sample) []float64 {
	best := sorted[0].cost
	usual := sorted[len(sorted)*3/4].cost - best
	scores := make([]float64, len(sorted))
	for i, x := range s.samples {
		if usual > 0 {
			scores[i] = math.Log(min((x.cost-best)/usual, gapCeiling) + gapFloor)
		}
	}
	return scores
}

// standardized gives values the mean 0 and the deviation 1, in place.
func standardized(values []float64) []float64 {
	mean, deviation := stat.PopMeanStdDev(values, nil)
	for i := range values {
		values[i] = (values[i] - mean) / max(deviation, 1e-6)
	}
	return values
}
