package comparison

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/attune/attune/core/cache"
	"github.com/attune/attune/core/search"
	"github.com/attune/attune/core/stats"
)

// A Report is a whole comparison.
type Report struct {
	Budget int
	// Tables has one for each problem and then, if there are several, one for all.
	Tables []*Table
	// Faults holds the error that put a strategy out, by its name.
	Faults map[string]string
	Counts cache.Counts
}

// A Table ranks the strategies.
type Table struct {
	// Problem is nil in the table of all problems.
	*Problem
	Standings []*Standing
	Pairs     []Pair
}

// A Standing is how one strategy did.
type Standing struct {
	Problem  *string `json:"problem"`
	Strategy string  `json:"strategy"`
	// Rank is by score, and equal scores share one.
	Rank  int    `json:"rank"`
	Runs  int    `json:"runs"`
	Score number `json:"score"`
	// Tied names the strategies that show no clear difference from this one.
	Tied []string `json:"no_clear_difference"`
	// BeatenBy names those that are clearly better.
	BeatenBy []string `json:"beaten_by"`
	*Details

	scores []float64
}

// Details are the figures that only one problem has.
type Details struct {
	Best      Estimate `json:"best"`
	BestKnown number   `json:"best_known"`
	IsOptimum bool     `json:"best_known_is_optimum"`
	Within1   Reach    `json:"within_1_percent"`
	Within5   Reach    `json:"within_5_percent"`
}

// A Pair is the test of two strategies' scores.
type Pair struct {
	Problem    *string   `json:"problem"`
	Strategies [2]string `json:"strategies"`
	P          float64   `json:"p"`
	Corrected  float64   `json:"p_corrected"`
	// Better is nil if there is no clear difference.
	Better *string `json:"better"`
}

// New ranks the strategies on each problem, and on all together. Every problem
// must have runs of the same strategies.
func New(problems []*Problem, budget int) *Report {
	r := &Report{Budget: budget}
	all := &Table{}
	for _, name := range problems[0].strategies() {
		all.Standings = append(all.Standings, &Standing{Strategy: name})
	}
	for _, p := range problems {
		t := &Table{Problem: p}
		score := p.scorer()
		known, _ := p.costRange()
		for _, overall := range all.Standings {
			curves := p.curvesOf(overall.Strategy)
			finalCosts := mapCurves(curves, func(c search.Curve) float64 { return bestAfter(c, math.MaxInt) })
			s := &Standing{Problem: &p.Name, Strategy: overall.Strategy, scores: mapCurves(curves, score)}
			s.Details = &Details{
				Best:      p.estimate(finalCosts),
				BestKnown: number(p.Objective.Value(known)),
				IsOptimum: known == p.Optimum,
				Within1:   p.reach(curves, 0.01),
				Within5:   p.reach(curves, 0.05),
			}
			t.Standings = append(t.Standings, s)
			overall.scores = append(overall.scores, s.scores...)
		}
		r.Tables = append(r.Tables, t)
	}
	if len(problems) > 1 {
		r.Tables = append(r.Tables, all)
	}
	for _, t := range r.Tables {
		t.rank()
	}
	return r
}

// rank tests every pair of strategies, on the differences of their scores with
// the same problem and seed.
func (t *Table) rank() {
	for _, s := range t.Standings {
		s.Runs = len(s.scores)
		s.Tied = []string{}
		s.BeatenBy = []string{}
		// Rounding keeps random search's own score at 0.
		s.Score = number(math.Round(1e9*floats.Sum(s.scores)/float64(s.Runs))/1e9 + 0)
	}
	slices.SortStableFunc(t.Standings, func(a, b *Standing) int { return cmp.Compare(b.Score, a.Score) })
	var (
		pairs   [][2]*Standing
		pValues []float64
	)
	for i, a := range t.Standings {
		a.Rank = 1 + slices.IndexFunc(t.Standings, func(s *Standing) bool { return s.Score == a.Score })
		for _, b := range t.Standings[i+1:] {
			p, direction := stats.SignedRank(floats.SubTo(make([]float64, a.Runs), a.scores, b.scores))
			pair := [2]*Standing{a, b}
			if direction < 0 {
				pair = [2]*Standing{b, a}
			}
			pairs = append(pairs, pair)
			pValues = append(pValues, p)
		}
	}
	for i, corrected := range stats.Holm(pValues) {
		ahead, behind := pairs[i][0], pairs[i][1]
		pair := Pair{
			Problem:    ahead.Problem,
			Strategies: [2]string{ahead.Strategy, behind.Strategy},
			P:          pValues[i],
			Corrected:  corrected,
		}
		if corrected < stats.Alpha {
			pair.Better = &ahead.Strategy
			behind.BeatenBy = append(behind.BeatenBy, ahead.Strategy)
		} else {
			ahead.Tied = append(ahead.Tied, behind.Strategy)
			behind.Tied = append(behind.Tied, ahead.Strategy)
		}
		t.Pairs = append(t.Pairs, pair)
	}
}
