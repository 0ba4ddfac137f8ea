package ranking

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/attune/attune/core/stats"
)

// A Pair is the test of two strategies' scores. The one that the test favours is the first.
type Pair struct {
	Problem    *string   `json:"problem"`
	Strategies [2]string `json:"strategies"`
	P          float64   `json:"p"`
	Corrected  float64   `json:"p_corrected"`
	// Better is nil if there is no clear difference.
	Better *string `json:"better"`
	// Difference is Hodges and Lehmann's estimate of how far the first one's score is above the second's.
	Difference         Number   `json:"difference"`
	DifferenceInterval Interval `json:"difference_interval"`
	// Wins and Losses are the first one's. WinInterval is for its chance of a win, where there is no draw.
	Wins        int      `json:"wins"`
	Losses      int      `json:"losses"`
	WinInterval Interval `json:"win_interval"`
}

// Friedman is that test, of whether the strategies differ at all over the problems.
type Friedman struct {
	ChiSquared float64 `json:"chi_squared"`
	P          float64 `json:"p"`
	// CriticalDifference is Nemenyi's, of mean ranks.
	CriticalDifference float64 `json:"critical_difference"`
}

func newFriedman(blocks [][]float64) *Friedman {
	f := &Friedman{CriticalDifference: stats.CriticalDifference(len(blocks[0]), len(blocks))}
	f.ChiSquared, f.P = stats.Friedman(blocks)
	return f
}

// testPairs calls a difference clear if it stands after Holm's correction, and Friedman's test has found any.
func (t *Table) testPairs() {
	for i, a := range t.Standings {
		for _, b := range t.Standings[i+1:] {
			t.Pairs = append(t.Pairs, newPair(a, b))
		}
	}
	mayDiffer := t.Friedman == nil || t.Friedman.P < stats.Alpha
	for i, corrected := range stats.Holm(mapSlice(t.Pairs, func(p Pair) float64 { return p.P })) {
		pair := &t.Pairs[i]
		pair.Corrected = corrected
		ahead := t.Standing(pair.Strategies[0])
		behind := t.Standing(pair.Strategies[1])
		if corrected < stats.Alpha && mayDiffer {
			pair.Better = &ahead.Strategy
			behind.BeatenBy = append(behind.BeatenBy, ahead.Strategy)
		} else {
			ahead.Tied = append(ahead.Tied, behind.Strategy)
			behind.Tied = append(behind.Tied, ahead.Strategy)
		}
	}
}

func newPair(a, b *Standing) Pair {
	differences := floats.SubTo(make([]float64, len(a.Samples)), a.Samples, b.Samples)
	p, direction := stats.SignedRank(differences)
	if direction < 0 {
		return newPair(b, a)
	}
	estimate, interval := stats.HodgesLehmann(differences)
	pair := Pair{
		Problem:            a.Problem,
		Strategies:         [2]string{a.Strategy, b.Strategy},
		P:                  p,
		Difference:         Number(estimate),
		DifferenceInterval: intervalOf(interval),
		Wins:               floats.Count(func(d float64) bool { return d > 0 }, differences),
		Losses:             floats.Count(func(d float64) bool { return d < 0 }, differences),
	}
	pair.WinInterval = intervalOf(stats.ShareInterval(pair.Wins, pair.Losses))
	return pair
}

// Pair returns that of two strategies, in the order given.
func (t *Table) Pair(a, b string) Pair {
	for _, pair := range t.Pairs {
		switch pair.Strategies {
		case [2]string{a, b}:
			return pair
		case [2]string{b, a}:
			return pair.reversed()
		}
	}
	return Pair{}
}

func (p Pair) reversed() Pair {
	p.Strategies = [2]string{p.Strategies[1], p.Strategies[0]}
	p.Difference = 0 - p.Difference
	p.DifferenceInterval = Interval{0 - p.DifferenceInterval[1], 0 - p.DifferenceInterval[0]}
	p.Wins, p.Losses = p.Losses, p.Wins
	p.WinInterval = Interval{1 - p.WinInterval[1], 1 - p.WinInterval[0]}
	return p
}

// Samples returns their number: the seeds of one problem, or the problems.
func (t *Table) Samples() int {
	if len(t.Standings) == 0 {
		return 0
	}
	return len(t.Standings[0].Samples)
}

// SamplesNeeded returns the fewest that can show a clear difference. Even if one
// of a pair wins every time, n samples give a p of 2^(1−n).
func (t *Table) SamplesNeeded() int {
	if len(t.Pairs) == 0 {
		return 0
	}
	return int(math.Floor(math.Log2(float64(len(t.Pairs))/stats.Alpha))) + 2
}

// ByMeanRank returns the standings in that order.
func (t *Table) ByMeanRank() []*Standing {
	byRank := func(a, b *Standing) int { return cmp.Compare(a.MeanRank, b.MeanRank) }
	return slices.SortedStableFunc(slices.Values(t.Standings), byRank)
}

// Groups returns the longest stretches of [Table.ByMeanRank] in which no two differ clearly,
// each by its first and last index. They are the bars of a critical-difference diagram.
func (t *Table) Groups() [][2]int {
	sorted := t.ByMeanRank()
	groups := [][2]int{}
	covered := 0
	sharesRank := func(i, j int) bool { return i >= 0 && j < len(sorted) && sorted[i].MeanRank == sorted[j].MeanRank }
	for first := range sorted {
		last := first
		for last+1 < len(sorted) && isTiedWithAll(sorted[last+1], sorted[first:last+1]) {
			last++
		}
		// A bar that ends at a shared rank would seem to hold all who share it.
		for last > first && sharesRank(last, last+1) {
			last--
		}
		if last > max(first, covered) && !sharesRank(first-1, first) {
			groups = append(groups, [2]int{first, last})
			covered = last
		}
	}
	return groups
}

func isTiedWithAll(s *Standing, others []*Standing) bool {
	return !slices.ContainsFunc(others, func(other *Standing) bool { return !slices.Contains(s.Tied, other.Strategy) })
}
