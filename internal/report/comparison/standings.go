package comparison

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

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
	Best      Spread `json:"best"`
	BestKnown number `json:"best_known"`
	IsOptimum bool   `json:"best_known_is_optimum"`
	Within1   Reach  `json:"within_1_percent"`
	Within5   Reach  `json:"within_5_percent"`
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
	r, all := &Report{Budget: budget}, &Table{}
	for _, name := range problems[0].strategies() {
		all.Standings = append(all.Standings, &Standing{Strategy: name})
	}
	for _, p := range problems {
		t, score := &Table{Problem: p}, p.scorer()
		known, _ := p.best()
		for _, overall := range all.Standings {
			curves := p.of(overall.Strategy)
			s := &Standing{Problem: &p.Name, Strategy: overall.Strategy, scores: each(curves, score), Details: &Details{
				Best:      p.spread(each(curves, func(c search.Curve) float64 { return after(c, math.MaxInt) })),
				BestKnown: number(p.Objective.Value(known)), IsOptimum: known == p.Optimum,
				Within1: p.reach(curves, 0.01), Within5: p.reach(curves, 0.05),
			}}
			t.Standings, overall.scores = append(t.Standings, s), append(overall.scores, s.scores...)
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
		s.Runs, s.Tied, s.BeatenBy = len(s.scores), []string{}, []string{}
		// Rounding keeps random search's own score at 0.
		s.Score = number(math.Round(1e9*floats.Sum(s.scores)/float64(s.Runs))/1e9 + 0)
	}
	slices.SortStableFunc(t.Standings, func(a, b *Standing) int { return cmp.Compare(b.Score, a.Score) })
	var (
		pairs [][2]*Standing
		ps    []float64
	)
	for i, a := range t.Standings {
		a.Rank = 1 + slices.IndexFunc(t.Standings, func(s *Standing) bool { return s.Score == a.Score })
		for _, b := range t.Standings[i+1:] {
			p, lean := stats.SignedRank(floats.SubTo(make([]float64, a.Runs), a.scores, b.scores))
			if ps, pairs = append(ps, p), append(pairs, [2]*Standing{a, b}); lean < 0 {
				slices.Reverse(pairs[len(pairs)-1][:])
			}
		}
	}
	for i, corrected := range stats.Holm(ps) {
		ahead, behind := pairs[i][0], pairs[i][1]
		pair := Pair{Problem: ahead.Problem, Strategies: [2]string{ahead.Strategy, behind.Strategy}, P: ps[i], Corrected: corrected}
		if corrected < stats.Alpha {
			pair.Better = &ahead.Strategy
			behind.BeatenBy = append(behind.BeatenBy, ahead.Strategy)
		} else {
			ahead.Tied, behind.Tied = append(ahead.Tied, behind.Strategy), append(behind.Tied, ahead.Strategy)
		}
		t.Pairs = append(t.Pairs, pair)
	}
}

// Verdict says in words who won.
func (t *Table) Verdict() string {
	first := t.Standings[0]
	// Even if one of a pair wins every time, n runs give a p of 2^(1-n).
	needed := int(math.Floor(math.Log2(float64(len(t.Pairs))/stats.Alpha))) + 2
	switch {
	case len(t.Pairs) == 0:
		return "There is only one strategy, and so no ranking."
	case first.Runs < needed:
		return fmt.Sprintf("There is no clear difference: %d strategies need at least %d seeds to show one.", len(t.Standings), needed)
	case len(first.BeatenBy) > 0:
		return fmt.Sprintf("%s has the best mean score, but most seeds favour %s.", first.Strategy, strings.Join(first.BeatenBy, ", "))
	case len(first.Tied) == 0:
		return first.Strategy + " is clearly better than each of the others."
	}
	return fmt.Sprintf("%s leads, with no clear difference from %s.", first.Strategy, strings.Join(first.Tied, ", "))
}
