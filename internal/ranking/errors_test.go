package ranking_test

// These tests count the errors of whole comparisons, with real strategies. With -v they give their rates.

import (
	"context"
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/stat"

	"github.com/attune/attune/core"
	"github.com/attune/attune/core/search"
	"github.com/attune/attune/core/stats"
	"github.com/attune/attune/internal/ranking"
	"github.com/attune/attune/internal/toy"
	"github.com/attune/attune/strategies/anneal"
	"github.com/attune/attune/strategies/random"
)

const (
	comparisons = 1000
	budget      = 12
)

// runsOf returns a problem with the runs of some strategies on a bowl, whose least cost is 20.
func runsOf(t *testing.T, size int64, noise float64, seeds int, strategies ...search.NamedStrategy) *ranking.Problem {
	f := toy.Bowl(2, size)
	bowl, rng := f.Cost, rand.New(rand.NewPCG(uint64(size), 1))
	f.Cost = func(ctx context.Context, p core.Point) (float64, error) {
		cost, err := bowl(ctx, p)
		if noise > 0 {
			cost += noise * rng.NormFloat64()
		}
		return 20 + cost, err
	}
	config := f.Config(nil, budget)
	config.Seed = uint64(size) << 32
	p := &ranking.Problem{Objective: config.Objective, Budget: ranking.Budget{Trials: budget}}
	if noise > 0 {
		// As for a command, whose noise has to be found out.
		config.Description.Targets[0].Recipe = core.HashOf("noisy")
		p.Noise = ranking.Measured
	}
	sampling := search.Sampling{NamedStrategy: search.NamedStrategy{Strategy: random.Strategy{}}, Runs: 30, Budget: budget}
	compared, err := search.Compare(t.Context(), config, search.Plan{Strategies: strategies, Seeds: seeds, Sampling: sampling})
	if err != nil || compared.IsNoisy != (noise > 0) {
		t.Fatal(err, compared.IsNoisy)
	}
	p.Curves = compared.Curves
	p.Baseline = ranking.NewBaseline(compared.Populations, p.Budget)
	return p
}

// nth returns one of the comparisons of two strategies into which the runs are divided.
func nth(problems []*ranking.Problem, n, seeds int) *ranking.Table {
	study := &ranking.Study{Strategies: []string{"a", "b"}}
	for _, p := range problems {
		part := *p
		part.Curves = p.Curves[2*seeds*n:][:2*seeds]
		study.Problems = append(study.Problems, &part)
	}
	return ranking.New(study).Main()
}

func TestAStrategyIsSeldomCalledDifferentFromItself(t *testing.T) {
	twins := []search.NamedStrategy{{Name: "a", Strategy: anneal.New()}, {Name: "b", Strategy: anneal.New(), SeedOffset: 1 << 20}}
	for _, c := range []struct {
		name            string
		problems, seeds int
		noise           float64
	}{{"one problem", 1, 20, 0}, {"ten problems", 10, 2, 0}, {"noise", 1, 20, 3}} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			var problems []*ranking.Problem
			for i := range c.problems {
				problems = append(problems, runsOf(t, int64(15+i), c.noise, comparisons*c.seeds, twins...))
			}
			different := 0
			for n := range comparisons {
				if nth(problems, n, c.seeds).Pairs[0].Better != nil {
					different++
				}
			}
			t.Logf("%d of %d", different, comparisons)
			// Next to none would mean that the test cannot tell anything apart.
			if different > 70 || different < 20 {
				t.Fail()
			}
		})
	}
}

func TestIntervalsCoverTheTruth(t *testing.T) {
	t.Parallel()
	const seeds = 20
	// Its result is the best point, so the truth is 20.
	knowsTheBest := toy.StrategyFunc(func(ctx context.Context, run core.Run) error {
		_, err := run.Evaluate(ctx, core.Point{Params: map[string]core.Value{"a": {Int: 3}, "b": {Int: 10}}})
		return err
	})
	for name, a := range map[string]core.Strategy{"the best point": knowsTheBest, "anneal": anneal.New()} {
		p := runsOf(t, 15, 3, comparisons*seeds, search.NamedStrategy{Name: "a", Strategy: a}, search.NamedStrategy{Name: "b", Strategy: random.Strategy{}})
		// Scores need a common scale, so they are taken from all the runs, whose figures are as good as true.
		all := ranking.New(&ranking.Study{Strategies: []string{"a", "b"}, Problems: []*ranking.Problem{p}}).Main()
		trueMedian, pair := float64(all.Standing("a").Best.Median), all.Pair("a", "b")
		if name == "the best point" {
			trueMedian = 20
		}
		scores, others := all.Standing("a").Samples, all.Standing("b").Samples

		covered := map[string]int{}
		count := func(what string, ends [2]float64, truth float64) {
			if ends[0] <= truth && truth <= ends[1] {
				covered[what]++
			}
		}
		for n := range comparisons {
			table := nth([]*ranking.Problem{p}, n, seeds)
			best, wins := table.Standing("a").Best.Interval, table.Pair("a", "b").WinInterval
			count("median", [2]float64{float64(best[0]), float64(best[1])}, trueMedian)
			count("wins", [2]float64{float64(wins[0]), float64(wins[1])}, float64(pair.Wins)/float64(pair.Wins+pair.Losses))
			count("score", stats.MeanInterval(scores[n*seeds:][:seeds]), stat.Mean(scores, nil))
			differences := make([]float64, seeds)
			for i := range differences {
				differences[i] = scores[n*seeds+i] - others[n*seeds+i]
			}
			_, ends := stats.HodgesLehmann(differences)
			count("difference", ends, float64(pair.Difference))
		}
		t.Logf("%s: %v of %d", name, covered, comparisons)
		for _, what := range []string{"median", "wins", "score", "difference"} {
			if covered[what] < 930 {
				t.Errorf("%s: the interval of the %s covers it too seldom", name, what)
			}
		}
		if known := float64(all.Standings[0].BestKnown); name == "the best point" && math.Abs(known-20) > 2 {
			t.Errorf("the best known is %v", known)
		}
	}
}
