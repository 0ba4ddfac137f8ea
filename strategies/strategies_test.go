// Package strategies_test holds what must be true of every strategy.
package strategies_test

import (
	"context"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/attune/attune/core"
	"github.com/attune/attune/internal/toy"
	"github.com/attune/attune/strategies/auto"
	"github.com/attune/attune/strategies/ga"
	"github.com/attune/attune/strategies/random"
)

func each(t *testing.T, test func(*testing.T, core.Strategy)) {
	whole := auto.New()
	whole.Parts = false
	for name, strategy := range map[string]core.Strategy{"auto": auto.New(), "auto without parts": whole, "ga": ga.New(), "random": random.Strategy{}} {
		t.Run(name, func(t *testing.T) { test(t, strategy) })
	}
}

func TestBudgetIsSpentExactly(t *testing.T) {
	each(t, func(t *testing.T, strategy core.Strategy) {
		for _, budget := range []int{1, 2, 7, 101, 102, 103, 700} {
			result, trials := toy.Tune(t, new(toy.Compiler).Config(strategy, budget, 4))
			if target := result.Targets[0]; target.Trials != budget || len(trials["one"]) != budget || target.Stop != core.StopBudget {
				t.Errorf("a budget of %d gave %d trials and the stop %s", budget, target.Trials, target.Stop)
			}
		}
	})
}

func TestOnlyTheSeedDecidesTheTrials(t *testing.T) {
	each(t, func(t *testing.T, strategy core.Strategy) {
		config := new(toy.Compiler).Config(strategy, 300, 1)
		config.NoCache = true
		want, wantTrials := toy.Tune(t, config)
		config = new(toy.Compiler).Config(strategy, 300, 4)
		got, trials := toy.Tune(t, config)
		if diff := cmp.Diff([]any{want.Targets, wantTrials}, []any{got.Targets, trials}, toy.Same); diff != "" {
			t.Error(diff)
		}
		config.Seed++
		if _, other := toy.Tune(t, config); other["one"][299].Point.Hash() == trials["one"][299].Point.Hash() {
			t.Error("another seed gave the same trials")
		}
	})
}

// counter's only metric is the value of its parameter x, and fails above 7.
type counter struct{ toy.Compiler }

func (*counter) Build(_ context.Context, request core.Request) (*core.Build, error) {
	x := request.Point.Params["x"].Int
	if x > 7 {
		return nil, &core.Failure{Cause: core.CauseBuild}
	}
	return &core.Build{Metrics: core.Metrics{"x": float64(x + 100*int64(len(request.Point.Sequence)))}}, nil
}

func TestSmallSpaces(t *testing.T) {
	each(t, func(t *testing.T, strategy core.Strategy) {
		for _, c := range []struct {
			name        string
			objective   core.Objective
			least, most int64
			phases      []core.Phase
			best        float64
			trials      int
		}{
			{"a failure never ranks first", core.Objective{Expression: "x", Maximize: true}, 1, 10, nil, 7, 10},
			{"negative costs", core.Objective{Expression: "(x - 3)^2 - 100"}, 0, 20, nil, -100, 21},
			{"costs of zero", core.Objective{Expression: "0 * x"}, 0, 2, nil, 0, 3},
			{"few sequences", core.Objective{Expression: "abs(x - 201)"}, 1, 1, []core.Phase{{Name: "a"}, {Name: "b", WholeOnly: true}}, 0, 7},
		} {
			space := core.Space{Phases: c.phases, MaxLength: len(c.phases), Params: []core.Param{{Name: "x"}}, Start: core.Point{Params: map[string]core.Value{"x": {Int: c.most}}}}
			for x := c.least; x <= c.most; x++ {
				space.Params[0].Values = append(space.Params[0].Values, core.Value{Int: x})
			}
			result, _ := toy.Tune(t, core.Config{
				Workers: []core.Evaluator{&counter{}}, Objective: c.objective, Strategy: strategy, Budget: 100,
				Description: &core.Description{Metrics: []string{"x"}, Targets: []core.Target{{Name: "t", Space: space}}},
			})
			// The GA's sequences all have one length, so it cannot reach every point.
			_, fixedLength := strategy.(*ga.Strategy)
			target := result.Targets[0]
			if target.Best.Objective != c.best || (target.Stop != core.StopExhausted || target.Trials != c.trials) && (!fixedLength || c.phases == nil) {
				t.Errorf("%s: got %v after %d trials, with the stop %s", c.name, target.Best.Objective, target.Trials, target.Stop)
			}
		}
	})
}

func TestSearchBeatsChance(t *testing.T) {
	mean := func(strategy core.Strategy) (sum float64) {
		for seed := range uint64(5) {
			config := new(toy.Compiler).Config(strategy, 400, 1)
			config.Seed = seed
			result, _ := toy.Tune(t, config)
			sum += result.Targets[0].Best.Objective + result.Targets[1].Best.Objective
		}
		return sum / 10
	}
	whole := auto.New()
	whole.Parts = false
	chance, genetic, climbing, byParts := mean(random.Strategy{}), mean(ga.New()), mean(whole), mean(auto.New())
	if genetic >= chance || climbing >= chance || byParts >= climbing {
		t.Errorf("mean sizes: random %v, ga %v, auto without parts %v, auto %v", chance, genetic, climbing, byParts)
	}
}
