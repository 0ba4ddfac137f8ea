package search_test

import (
	"context"
	"testing"

	"github.com/attune/attune/core"
	"github.com/attune/attune/strategies/random"
)

// raceFrom searches x from 0 to 99, which is also the cost, on eleven instances and a twelfth that is held out.
func raceFrom(t *testing.T, start int64, budget int, runAll bool, fails func(x, instance int64) bool) core.TargetResult {
	t.Helper()
	f := &core.Function{Cost: func(_ context.Context, p core.Point) (float64, error) {
		if fails(p.Params["x"].Int, p.Params["instance"].Int) {
			return 0, &core.Failure{Cause: core.CauseRun}
		}
		return p.Params["x"].Number(), nil
	}}
	f.Space.Params = []core.Param{{Name: "x", Range: &core.Range{Max: 99}}, {Name: "instance", Range: &core.Range{Min: 1, Max: 12}}}
	f.Space.Starts = []core.Point{{Params: map[string]core.Value{"x": {Int: start}}}}
	config := f.Config(random.Strategy{}, budget)
	config.Instances = &core.Instances{HeldOut: []core.Value{{Int: 12}}, RunAll: runAll}
	for i := range int64(11) {
		config.Instances.Training = append(config.Instances.Training, core.Value{Int: i + 1})
	}
	result, err := core.Tune(t.Context(), config)
	if err != nil {
		t.Fatal(err)
	}
	return result.Targets[0]
}

func TestARaceKeepsWhatItsLastRunsFound(t *testing.T) {
	for budget := 2; budget < 70; budget++ {
		got := raceFrom(t, 99, budget, budget >= 22 && budget%2 == 0, func(int64, int64) bool { return false })
		if got.Best.Objective == 99 || got.Trials > budget || got.Stop != core.StopBudget {
			t.Errorf("with a budget of %d, the best is %v after %d runs, and the stop is %s", budget, got.Best.Objective, got.Trials, got.Stop)
		}
	}
}

func TestAStartThatFailsOnAnyInstanceNeverWins(t *testing.T) {
	for _, bad := range []int64{2, 12} {
		got := raceFrom(t, 0, 200, false, func(x, instance int64) bool { return x == 0 && instance == bad })
		if got.Best == nil || got.Best.Objective == 0 || got.Baseline != nil {
			t.Errorf("with a failure on %d, got %+v", bad, got)
		}
	}
}
