package search_test

import (
	"context"
	"sync/atomic"
	"testing"

	"github.com/attune/attune/core"
	"github.com/attune/attune/internal/toy"
	"github.com/attune/attune/strategies/exhaustive"
)

// scripted is a timed evaluator of x from 1 to 20, whose baseline has an x of 0.
type scripted struct {
	// measure is told how often x has run before, and whether the search is over.
	measure func(x int64, earlier int, racing bool) core.Metrics
	runs    map[int64]int
	racing  atomic.Bool
}

func (*scripted) Describe(context.Context) (*core.Description, error) {
	return &core.Description{
		MoreMetrics: true, Timed: []string{"seconds", "watts"}, Runs: true,
		Targets: []core.Target{{Name: "t", Space: oneRange(20), RunsBaseline: true}},
	}, nil
}

func (*scripted) Build(context.Context, core.Request) (*core.Build, error) { return &core.Build{}, nil }

func (s *scripted) Measure(_ context.Context, request core.Request) (core.Metrics, error) {
	x := request.Point.Params["x"].Int
	earlier := s.runs[x]
	s.runs[x]++
	return s.measure(x, earlier, s.racing.Load() && !request.Fresh), nil
}

// Check passes the baseline alone.
func (*scripted) Check(_ context.Context, choices []core.Choice) error {
	if len(choices) > 0 {
		return &core.Failure{Cause: core.CauseOutput, Message: "a test fails"}
	}
	return nil
}

func (s *scripted) config(require string) core.Config {
	s.runs = map[int64]int{}
	description, _ := s.Describe(context.Background())
	return core.Config{
		Workers: []core.Evaluator{s}, Description: description, Strategy: exhaustive.Strategy{},
		Objective: core.Objective{Expression: "seconds", Require: require},
		Observe:   func(event core.Event) { s.racing.Store(event.Stop != "") },
	}
}

func (s *scripted) tune(t *testing.T, config core.Config) core.TargetResult {
	t.Helper()
	result, err := core.Tune(t.Context(), config)
	if err != nil {
		t.Fatal(err)
	}
	return result.Targets[0]
}

// warmSeconds is least for an x of 17, and most for the baseline.
func warmSeconds(x int64) float64 { return 1 + float64((x-17)*(x-17))/100 }

func TestAColdFirstRunDropsNoPoint(t *testing.T) {
	for _, require := range []string{"", "seconds < 5"} {
		s := &scripted{measure: func(x int64, earlier int, _ bool) core.Metrics {
			if earlier == 0 {
				return core.Metrics{"seconds": 100}
			}
			return core.Metrics{"seconds": warmSeconds(x)}
		}}
		config := s.config(require)
		config.Strategy = toy.StrategyFunc(func(ctx context.Context, run core.Run) error {
			for p := range run.Untried() {
				if _, err := run.Evaluate(ctx, p); err != nil {
					return err
				}
			}
			return nil
		})
		result, _ := toy.Tune(t, config)
		target := result.Targets[0]
		if target.Best == nil || target.Best.Objective != 1 || target.Baseline.Objective != warmSeconds(0) {
			t.Errorf("with %q: got %+v against %+v", require, target.Best, target.Baseline)
		}
	}
}

func TestTheRaceObeysRequire(t *testing.T) {
	for _, require := range []string{"watts <= 10", "watts <= baseline.watts"} {
		s := &scripted{measure: func(x int64, _ int, racing bool) core.Metrics {
			if x == 17 && racing {
				return core.Metrics{"seconds": warmSeconds(x), "watts": 11}
			}
			return core.Metrics{"seconds": warmSeconds(x), "watts": 10}
		}}
		target := s.tune(t, s.config(require))
		if target.Best.Metrics["watts"] != 10 || target.Best.Objective != warmSeconds(16) {
			t.Errorf("with %q: got %+v", require, target.Best)
		}
	}
}

func TestABaselineThatBreaksRequireInTheRaceIsNoAnswer(t *testing.T) {
	s := &scripted{measure: func(x int64, _ int, racing bool) core.Metrics {
		if x == 0 && racing {
			return core.Metrics{"seconds": 0.5, "watts": 11}
		}
		return core.Metrics{"seconds": warmSeconds(x), "watts": 10}
	}}
	if best := s.tune(t, s.config("watts <= 10")).Best; best.Objective != 1 {
		t.Errorf("got %+v", best)
	}
}

func TestARejectedWinnerLeavesNoRace(t *testing.T) {
	// The baseline meets the first requirement, and not the second.
	for require, hasBest := range map[string]bool{"seconds < 5": true, "seconds < 2": false} {
		s := &scripted{measure: func(x int64, _ int, _ bool) core.Metrics {
			return core.Metrics{"seconds": warmSeconds(x)}
		}}
		config := s.config(require)
		config.Description.Checks = true
		target := s.tune(t, config)
		if target.Race != nil || (target.Best != nil) != hasBest {
			t.Errorf("with %q: got %+v and the race %+v", require, target.Best, target.Race)
		}
	}
}
