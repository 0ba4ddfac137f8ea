package main

import (
	"context"
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"time"

	"github.com/hashicorp/go-hclog"
	"gonum.org/v1/gonum/stat"

	"github.com/attune/attune/core"
	"github.com/attune/attune/core/cache"
	"github.com/attune/attune/core/problem"
	"github.com/attune/attune/internal/host"
	"github.com/attune/attune/strategies/auto"
	"github.com/attune/attune/strategies/exhaustive"
	"github.com/attune/attune/strategies/ga"
)

// eachRunning gives the configuration of a run over each function that runs in some RTL problems.
func eachRunning(ctx context.Context, problems []string, workers int, visit func(problem string, config core.Config)) {
	for _, path := range problems {
		problem, err := problem.Read(path)
		check(err)
		host, err := host.New([]string{"attune", "serve", "rtl"}, problem.Setup, hclog.NewNullLogger())
		check(err)
		config := core.Config{Objective: problem.Objective, Seed: 1}
		for range workers {
			config.Workers = append(config.Workers, host.NewEvaluator())
		}
		all, err := config.Workers[0].Describe(ctx)
		check(err)
		for _, target := range all.Targets {
			if one := *all; target.Baseline["instructions"] > 0 {
				one.Targets, config.Description = []core.Target{target}, &one
				visit(filepath.Base(path), config)
			}
		}
		check(host.Close())
	}
}

func tuneWith(ctx context.Context, config core.Config, strategy core.Strategy) core.TargetResult {
	config.Strategy = strategy
	result, err := core.Tune(ctx, config)
	check(err)
	return result.Targets[0]
}

// papersGA has the paper's settings, and those of its ways to converge that a name stands for.
func papersGA(ways string) *ga.Strategy {
	s, has := ga.New(), func(way string) bool { return ways == way || ways == "all four" || ways == "and guided" }
	s.Generations, s.Guided = 100, ways == "and guided"
	s.SeedBaseline, s.ProhibitImpossible, s.ProhibitDormant, s.ProhibitUnenabled = has("batch"), has("impossible"), has("dormant"), has("unenabled")
	return s
}

// tiers shows what answers the plain GA's proposals.
func tiers(ctx context.Context, _ string, problems []string) error {
	fmt.Println("| Program | Functions | Attempted | Active | Identical | Equivalent | Those four | With inferred |\n|---|--:|--:|--:|--:|--:|--:|--:|")
	var means [6]float64
	for _, problem := range problems {
		var c cache.Counts
		functions := 0
		eachRunning(ctx, []string{problem}, 1, func(_ string, config core.Config) {
			c.Add(tuneWith(ctx, config, papersGA("")).Counts)
			functions++
		})
		fmt.Printf("| %s | %d |", filepath.Base(problem), functions)
		for i, n := range []int{c.Attempted, c.Active, c.Identical, c.Equivalent, c.Proposed - c.Inferred - c.Measured, c.Proposed - c.Measured} {
			share := 100 * float64(n) / float64(c.Proposed)
			means[i] += share / float64(len(problems))
			fmt.Printf(" %.1f |", share)
		}
		fmt.Println()
	}
	fmt.Printf("Mean: %.1f\n", means)
	return nil
}

// bestByGeneration returns the best cost after each.
func bestByGeneration(ctx context.Context, config core.Config, s *ga.Strategy) (best []float64) {
	config.Observe = func(e core.Event) {
		// The first proposal is the batch sequence, from which the GA takes its length.
		n := e.Counts.Proposed - 2
		if n == 0 && !s.SeedBaseline {
			best = nil
		}
		for n = max(0, n) / s.Population; len(best) <= n; {
			best = append(best, slices.Min(append([]float64{math.Inf(1)}, best...)))
		}
		if e.Trial != nil {
			best[n] = min(best[n], e.Trial.Cost)
		}
	}
	tuneWith(ctx, config, s)
	return best
}

// generations counts those until a GA equals the plain one's best. As in the paper, a search
// that never does is left out of both means, and counted apart.
func generations(ctx context.Context, _ string, problems []string) error {
	ways := []string{"batch", "impossible", "dormant", "unenabled", "all four", "and guided"}
	type tally struct{ plain, own, ratios []float64 }
	tallies := make([]tally, len(ways))
	eachRunning(ctx, problems, 1, func(_ string, config core.Config) {
		for config.Seed = 1; config.Seed <= uint64(*seeds); config.Seed++ {
			plain := bestByGeneration(ctx, config, papersGA(""))
			goal := slices.Min(plain)
			for i, way := range ways {
				t, best := &tallies[i], bestByGeneration(ctx, config, papersGA(way))
				t.ratios = append(t.ratios, slices.Min(best)/goal)
				if reached := slices.IndexFunc(best, func(cost float64) bool { return cost <= goal }); reached >= 0 {
					t.plain, t.own = append(t.plain, float64(1+slices.Index(plain, goal))), append(t.own, float64(1+reached))
				}
			}
		}
	})
	fmt.Println("| With | Generations: plain | With it | Fewer by | Searches that end worse | Mean result |\n|---|--:|--:|--:|--:|--:|")
	for i, t := range tallies {
		plain, own := stat.Mean(t.plain, nil), stat.Mean(t.own, nil)
		fmt.Printf("| %s | %.1f | %.1f | %.0f%% | %d of %d | %+.2f%% |\n", ways[i], plain, own, 100*(1-own/plain), len(t.ratios)-len(t.own), len(t.ratios), 100*(stat.Mean(t.ratios, nil)-1))
	}
	return nil
}

// optima gives each function a minute, and compares other searches with those that it solves.
func optima(ctx context.Context, _ string, problems []string) error {
	functions, gaps := 0, map[string][]float64{}
	eachRunning(ctx, problems, 2, func(problem string, config core.Config) {
		limited, brief, start := config, config, time.Now()
		limited.Time, brief.Budget = time.Minute, 200
		optimum := tuneWith(ctx, limited, exhaustive.Strategy{})
		fmt.Printf("%s %s: %s after %d trials and %.1f s", problem, optimum.Name, optimum.Stop, optimum.Trials, time.Since(start).Seconds())
		if functions++; optimum.Stop == core.StopExhausted {
			for name, score := range map[string]*core.Score{"batch": optimum.Baseline, "ga": tuneWith(ctx, config, papersGA("all four")).Best, "auto": tuneWith(ctx, brief, auto.New()).Best} {
				gaps[name] = append(gaps[name], 100*(score.Objective/optimum.Best.Objective-1))
				fmt.Printf(", %s %+.1f%%", name, gaps[name][len(gaps[name])-1])
			}
		}
		fmt.Println()
	})
	fmt.Printf("%d of %d functions are solved.\n", len(gaps["batch"]), functions)
	for _, name := range []string{"batch", "ga", "auto"} {
		optimal := len(slices.DeleteFunc(slices.Clone(gaps[name]), func(gap float64) bool { return gap > 0 }))
		fmt.Printf("%s: %.2f%% above on average, at most %.1f%%, optimal on %d\n", name, stat.Mean(gaps[name], nil), slices.Max(gaps[name]), optimal)
	}
	return nil
}
