package ranking

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/attune/attune/core/search"
	"github.com/attune/attune/core/stats"
)

// A Report ranks the strategies of a study.
type Report struct {
	*Study
	// Tables has one for each problem and then, if there are several, one for all.
	Tables []*Table
}

// A Table ranks the strategies on one problem, or on all.
type Table struct {
	// Problem is nil in the table of all problems, which has only the strategies that finished each.
	Problem *Problem
	// Standings are in the order of their ranks.
	Standings []*Standing
	Pairs     []Pair
	// Friedman is set in the table of all problems, if that has three strategies or more.
	Friedman *Friedman

	scale scale
}

// A Standing is how one strategy did.
type Standing struct {
	Problem  *string `json:"problem"`
	Strategy string  `json:"strategy"`
	// Rank is by score, and equal scores share one.
	Rank int `json:"rank"`
	Runs int `json:"runs"`
	// Score is the mean of Samples, which has that of each run or, over all problems, of each problem.
	Score         Number    `json:"score"`
	ScoreInterval Interval  `json:"score_interval"`
	Samples       []float64 `json:"-"`
	// MeanRank is over the samples, with 1 for the best.
	MeanRank         Number `json:"mean_rank"`
	MethodologyScore Number `json:"methodology_score"`
	// Tied names the strategies that show no clear difference from this one.
	Tied []string `json:"no_clear_difference"`
	// BeatenBy names those that are clearly better.
	BeatenBy []string `json:"beaten_by"`
	*Details
}

// Details are the figures that only one problem has.
type Details struct {
	Best      Estimate `json:"best"`
	BestKnown Number   `json:"best_known"`
	IsOptimum bool     `json:"best_known_is_optimum"`
	Within1   Reach    `json:"within_1_percent"`
	Within5   Reach    `json:"within_5_percent"`
}

// An Estimate is a median over seeds, in the objective's units.
type Estimate struct {
	Median Number `json:"median"`
	// Interval holds the true median with a chance of Confidence, which is at least 95% from six seeds on.
	Interval   Interval `json:"interval"`
	Confidence float64  `json:"confidence"`
}

// A Reach is how soon runs came within some share of the best known.
type Reach struct {
	// Trials is the median, and infinite unless more than half of the runs did.
	Trials Number `json:"trials"`
	Runs   int    `json:"runs"`
}

// New ranks the strategies on each problem, and on all together.
func New(study *Study) *Report {
	r := &Report{Study: study}
	for _, p := range study.Problems {
		r.Tables = append(r.Tables, r.problemTable(p))
	}
	if len(study.Problems) > 1 {
		r.Tables = append(r.Tables, r.overallTable())
	}
	return r
}

// Main returns the table of all problems, or that of the only one.
func (r *Report) Main() *Table { return r.Tables[len(r.Tables)-1] }

// ProblemTables returns that of each problem.
func (r *Report) ProblemTables() []*Table { return r.Tables[:len(r.Problems)] }

// Standing returns a strategy's, or nil if the table leaves it out.
func (t *Table) Standing(strategy string) *Standing {
	i := slices.IndexFunc(t.Standings, func(s *Standing) bool { return s.Strategy == strategy })
	if i < 0 {
		return nil
	}
	return t.Standings[i]
}

func (r *Report) problemTable(p *Problem) *Table {
	t := &Table{Problem: p, scale: newScale(p)}
	for _, strategy := range r.Strategies {
		curves := p.CurvesOf(strategy)
		if len(curves) == 0 {
			continue
		}
		s := &Standing{Problem: &p.Name, Strategy: strategy, Runs: len(curves), MethodologyScore: Missing}
		s.Samples = mapSlice(curves, func(c search.Curve) float64 { return t.scale.score(c, r.FinalOnly) })
		s.Details = &Details{
			Best:      p.estimate(results(curves)),
			BestKnown: Number(p.Objective.Value(t.scale.optimum)),
			IsOptimum: p.Baseline.IsWhole,
			Within1:   reach(curves, t.scale.optimum, 0.01),
			Within5:   reach(curves, t.scale.optimum, 0.05),
		}
		if p.Methodology != nil {
			s.MethodologyScore = Number(p.Methodology.Scores[strategy])
		}
		t.Standings = append(t.Standings, s)
	}
	t.rank()
	return t
}

func (r *Report) overallTable() *Table {
	t := &Table{}
	for _, strategy := range r.Strategies {
		standings := mapSlice(r.ProblemTables(), func(t *Table) *Standing { return t.Standing(strategy) })
		if slices.Contains(standings, nil) {
			continue
		}
		overall := &Standing{Strategy: strategy}
		for _, s := range standings {
			overall.Runs += s.Runs
			overall.Samples = append(overall.Samples, float64(s.Score))
			overall.MethodologyScore += s.MethodologyScore / Number(len(standings))
		}
		t.Standings = append(t.Standings, overall)
	}
	t.rank()
	return t
}

// rank sorts the standings, which have their samples, and tests them.
func (t *Table) rank() {
	if len(t.Standings) == 0 {
		return
	}
	for _, s := range t.Standings {
		s.Score = Number(stat.Mean(s.Samples, nil))
		s.ScoreInterval = intervalOf(stats.MeanInterval(s.Samples))
		s.Tied = []string{}
		s.BeatenBy = []string{}
	}
	slices.SortStableFunc(t.Standings, func(a, b *Standing) int { return cmp.Compare(b.Score, a.Score) })
	blocks := t.blocks()
	for i, meanRank := range stats.MeanRanks(blocks) {
		s := t.Standings[i]
		s.MeanRank = Number(meanRank)
		s.Rank = 1 + slices.IndexFunc(t.Standings, func(other *Standing) bool { return other.Score == s.Score })
	}
	if t.Problem == nil && len(t.Standings) >= 3 {
		t.Friedman = newFriedman(blocks)
	}
	t.testPairs()
}

// blocks has, for each sample, the negated score of each standing. So the best has the least.
func (t *Table) blocks() [][]float64 {
	blocks := make([][]float64, len(t.Standings[0].Samples))
	for i := range blocks {
		blocks[i] = mapSlice(t.Standings, func(s *Standing) float64 { return -s.Samples[i] })
	}
	return blocks
}

// estimate turns costs into values of the objective.
func (p *Problem) estimate(costs []float64) Estimate {
	ends := stats.MedianInterval(costs)
	if p.Objective.Maximize {
		slices.Reverse(ends[:])
	}
	value := func(cost float64) Number { return Number(p.Objective.Value(cost)) }
	return Estimate{
		Median:     value(stats.Median(costs)),
		Interval:   Interval{value(ends[0]), value(ends[1])},
		Confidence: stats.MedianConfidence(len(costs)),
	}
}

// reach counts from the trial after which a run stays near. With noise, it may have come near by luck before.
func reach(curves []search.Curve, optimum, share float64) Reach {
	var r Reach
	trials := make([]float64, len(curves))
	for run, c := range curves {
		trials[run] = math.Inf(1)
		isNear := func(cost float64) bool { return cost <= optimum+share*math.Abs(optimum) && isFinite(cost) }
		first := len(c.Costs)
		for first > 0 && isNear(c.Costs[first-1]) {
			first--
		}
		if first < len(c.Costs) {
			trials[run] = float64(first + 1)
			r.Runs++
		}
	}
	r.Trials = Number(stats.Median(trials))
	return r
}
