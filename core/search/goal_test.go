package search_test

import (
	"context"
	"testing"

	"github.com/attune/attune/core"
	"github.com/attune/attune/internal/toy"
	"github.com/attune/attune/strategies/exhaustive"
)

func TestASearchEndsAtItsGoal(t *testing.T) {
	f := core.Function{
		Space: core.SpaceDef{Params: []core.Param{{Name: "x", Range: &core.Range{Min: 1, Max: 100}}}},
		Cost:  func(_ context.Context, p core.Point) (float64, error) { return float64(100 - p.Params["x"].Int), nil },
	}
	for metric, want := range map[string]core.TargetResult{"value": {Trials: 10, Stop: core.StopConverged}, "other": {Trials: 100, Stop: core.StopExhausted}} {
		config := f.Config(exhaustive.Strategy{}, 0)
		config.Description.Targets[0].Goal = core.Metrics{metric: 90}
		result, _ := toy.Tune(t, config)
		if got := result.Targets[0]; got.Trials != want.Trials || got.Stop != want.Stop {
			t.Errorf("a goal for %s: %d trials, %s", metric, got.Trials, got.Stop)
		}
	}
}
