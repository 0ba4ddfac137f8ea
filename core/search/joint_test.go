package search_test

import (
	"context"
	"math"
	"strings"
	"testing"

	"github.com/attune/attune/core"
	"github.com/attune/attune/core/search"
	"github.com/attune/attune/internal/toy"
	"github.com/attune/attune/strategies/conformance"
	"github.com/attune/attune/strategies/random"
)

type joint struct{ core.Strategy }

func (joint) Joint() bool { return true }

func TestCostOverTargetsIsTheirMeanRelativeToBaseline(t *testing.T) {
	config := new(toy.Compiler).Config(joint{toy.StrategyFunc(func(ctx context.Context, run core.Run) error {
		p := toy.Point("halve trim")
		trials, err := run.Evaluate(ctx, p)
		if want := toy.Oracle(p)["size"] * (1.0/1000 + 1.0/4000) / 2; err != nil || math.Abs(trials[0].Cost-want) > 1e-12 || run.Space().HasParts {
			t.Errorf("got %v and %v, want the cost %v", trials, err, want)
		}
		one, err := run.Over("one")
		if err != nil || !one.Tried(p) || one.Remaining() != 29 || one.Baseline() != 1000 {
			t.Errorf("the trial is not the target's own (%v)", err)
		}
		return random.Strategy{}.Search(ctx, run)
	})}, 30, 3)
	config.Description.Targets[0].Baseline, config.Description.Targets[1].Baseline = core.Metrics{"size": 1000}, core.Metrics{"size": 4000}
	result, _ := toy.Tune(t, config)
	for _, target := range result.Targets {
		if target.Trials != 30 || target.Stop != core.StopBudget {
			t.Errorf("got %+v", target)
		}
	}
	if compared, err := search.Compare(t.Context(), config, search.Plan{Strategies: []search.NamedStrategy{{Name: "joint", Strategy: config.Strategy}}, Seeds: 1}); err != nil || len(compared.Curves[0].Costs) != 30 {
		t.Error(compared, err)
	}
}

func TestOnlyAJointStrategySeesOtherTargets(t *testing.T) {
	config := new(toy.Compiler).Config(toy.StrategyFunc(func(_ context.Context, run core.Run) error {
		_, err := run.Over("one", "two")
		return err
	}), 5, 1)
	if _, err := core.Tune(t.Context(), config); err == nil || !strings.Contains(err.Error(), `no target "two", and only a joint strategy`) {
		t.Error(err)
	}
}

func TestJointStrategyConforms(t *testing.T) { conformance.Test(t, joint{random.Strategy{}}) }
