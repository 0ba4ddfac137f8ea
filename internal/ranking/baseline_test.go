package ranking

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"gonum.org/v1/gonum/stat/combin"
	"pgregory.net/rapid"

	"github.com/attune/attune/core/search"
)

func TestTheBaselineIsTheMeanOverEverySubset(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		costs := rapid.SliceOfN(rapid.SampledFrom([]float64{-3, 0, 1, 1.5, 7, 40, math.Inf(1)}), 1, 9).Draw(t, "costs")
		costs = append(costs, 2)
		worst := slices.Max(finiteOnly(costs))
		b := NewBaseline([]search.Population{{Costs: costs}}, Budget{Trials: 100})
		for n := 1; n <= len(costs); n++ {
			want, hasLeast := 0.0, 0.0
			subsets := combin.Combinations(len(costs), n)
			for _, subset := range subsets {
				best := min(worst, slices.Min(mapSlice(subset, func(i int) float64 { return costs[i] })))
				want += best / float64(len(subsets))
				if best == slices.Min(costs) {
					hasLeast++
				}
			}
			chance := hasLeast / float64(len(subsets))
			isWronglyCounted := n > 1 && math.Abs(chance-settledChance) > 1e-9 && (chance < settledChance) != (n <= b.Unsettled)
			if math.Abs(b.Costs[n-1]-want) > 1e-9 || isWronglyCounted {
				t.Fatalf("after %d trials: got %+v, want %v with the chance %v", n, b, want, chance)
			}
		}
	})
}

func TestTheBaselineByTime(t *testing.T) {
	// In two seconds, a search ends the quick point if it comes first, and else nothing.
	p := search.Population{Costs: []float64{1, 5, 9}, Seconds: []float64{1, 3, 3}}
	b := NewBaseline([]search.Population{p}, Budget{Time: 8 * time.Second})
	for seconds, want := range map[float64]float64{0.5: 9, 2: 1.0/3 + 9*2.0/3, 5: (4*1 + 5 + 9) / 6.0, 8: 1} {
		i, _ := slices.BinarySearch(b.Places, seconds)
		if math.Abs(b.Costs[i]-want) > 0.1 {
			t.Errorf("after %v seconds: got %v, want %v", seconds, b.Costs[i], want)
		}
	}
}

func TestNoiseThatHidesEverythingLeavesRandomSearchAtTheMean(t *testing.T) {
	p := search.Population{Costs: []float64{1, 2, 3, 10}, Seconds: make([]float64, 4)}
	p.Seen = func(_ int, rng *rand.Rand) float64 { return rng.Float64() }
	for i, cost := range NewBaseline([]search.Population{p}, Budget{Trials: 4}).Costs {
		if math.Abs(cost-4) > 0.1 {
			t.Errorf("after %d trials: got %v", i+1, cost)
		}
	}
}

func TestTheFallingFitFollowsItsDefinition(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		ys := rapid.SliceOfN(rapid.Float64Range(-9, 9), 1, 12).Draw(t, "ys")
		var points []fitPoint
		for i, y := range ys {
			points = append(points, fitPoint{float64(i), y})
		}
		fit := fitFalling(points, slices.Repeat([]float64{1}, len(ys)))
		for i := range ys {
			// The least, over the starts, of the greatest mean of a stretch that holds i.
			want := math.Inf(1)
			for first := range i + 1 {
				greatest, sum := math.Inf(-1), 0.0
				for last := first; last < len(ys); last++ {
					sum += ys[last]
					if last >= i {
						greatest = max(greatest, sum/float64(last-first+1))
					}
				}
				want = min(want, greatest)
			}
			if got := fit(float64(i)); math.Abs(got-want) > 1e-9 {
				t.Fatalf("at %d: got %v, want %v", i, got, want)
			}
		}
	})
}
