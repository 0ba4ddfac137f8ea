package search_test

import (
	"context"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/attune/attune/core"
	"github.com/attune/attune/internal/toy"
	"github.com/attune/attune/strategies/exhaustive"
)

// slopes has targets that cost 1000 at first. "steep" falls 30 times as fast as
// "gentle", and "flat" does not. The metric size rises with x.
func slopes() *toy.Several {
	s := &toy.Several{Metrics: func(target string, p core.Point) core.Metrics {
		x := float64(p.Params["x"].Int)
		return core.Metrics{"value": 1000 - map[string]float64{"steep": 30, "gentle": 1}[target]*math.Log(x), "size": x}
	}}
	for _, name := range []string{"flat", "gentle", "steep"} {
		s.Targets = append(s.Targets, core.Target{
			Name: name, Baseline: core.Metrics{"value": 1000, "size": 5},
			Space: core.SpaceDef{Params: []core.Param{{Name: "x", Range: &core.Range{Min: 1, Max: 5000}}}},
		})
	}
	return s
}

func TestATotalBudgetGoesWhereItEarnsMost(t *testing.T) {
	for _, total := range []int{2, 31, 1000} {
		config := slopes().Config(exhaustive.Strategy{}, 0)
		config.TotalBudget = total
		result, trials := toy.Tune(t, config)
		flat, gentle, steep := len(trials["flat"]), len(trials["gentle"]), len(trials["steep"])
		if flat+gentle+steep != total || total == 1000 && (steep < 700 || gentle < flat || flat < 10) || result.Targets[2].Stop != core.StopBudget {
			t.Errorf("%d trials went %d, %d and %d, and ended by %s", total, flat, gentle, steep, result.Targets[2].Stop)
		}
		config.Workers = slices.Repeat(config.Workers, 4)
		if _, again := toy.Tune(t, config); !cmp.Equal(trials, again, toy.Same) {
			t.Errorf("four workers share %d trials otherwise", total)
		}
	}
}

func TestAWinnerMeetsWhatIsRequired(t *testing.T) {
	for require, want := range map[string][2]int64{"size <= baseline.size": {5, 0}, "size in 2..3": {3, 2}} {
		config := slopes().Config(exhaustive.Strategy{}, 20)
		config.Objective.Require = require
		result, _ := toy.Tune(t, config)
		// On the flat target, only a baseline that is not allowed gives way.
		flat := result.Targets[0].Best.Point
		if steep := result.Targets[2].Best.Point; steep.Params["x"].Int != want[0] || (flat == nil) != (want[1] == 0) {
			t.Errorf("%s: got %v and %v", require, steep, flat)
		}
	}
}

// suite fails while a winner of one of the targets is among the choices.
type suite struct {
	*toy.Several
	broken string
}

func (s suite) Check(_ context.Context, choices []core.Choice) error {
	if s.broken == "all" || slices.ContainsFunc(choices, func(c core.Choice) bool { return c.Target == s.broken }) {
		return &core.Failure{Cause: core.CauseOutput, Message: "a test failed"}
	}
	return nil
}

func TestOnlyTheWinnerThatBreaksASuiteIsDropped(t *testing.T) {
	s := slopes()
	s.Checks = true
	config := s.Config(exhaustive.Strategy{}, 5)
	config.Workers[0] = suite{s, "gentle"}
	result, _ := toy.Tune(t, config)
	if gentle := result.Targets[1]; gentle.Best.Point != nil || len(gentle.Failures) != 1 || result.Targets[2].Best.Point == nil || !result.Checked {
		t.Errorf("got %+v", result)
	}
	config.Workers[0] = suite{s, "all"}
	if _, err := core.Tune(t.Context(), config); err == nil || !strings.Contains(err.Error(), "fails on the baseline") {
		t.Error(err)
	}
}

func TestTheFrontHoldsWhatNothingBeatsInBoth(t *testing.T) {
	s := slopes()
	times := []float64{9, 9, 7, 8, 3, 4, 1}
	s.Targets, s.Runs, s.Timed = s.Targets[:1], true, []string{"seconds"}
	s.Targets[0].Baseline = nil
	s.Metrics = func(_ string, p core.Point) core.Metrics {
		return core.Metrics{"size": float64(p.Params["x"].Int), "seconds": times[p.Params["x"].Int-1]}
	}
	config := s.Config(exhaustive.Strategy{}, len(times))
	config.Objective.Expression = "seconds"
	config.FrontMetrics = [2]string{"size", "seconds"}
	result, _ := toy.Tune(t, config)
	var sizes []float64
	for _, step := range result.Targets[0].Front {
		sizes = append(sizes, step.Metrics["size"])
	}
	if !slices.Equal(sizes, []float64{1, 3, 5, 7}) {
		t.Errorf("got %+v", result.Targets[0].Front)
	}
}
