package search_test

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/attune/attune/core"
	"github.com/attune/attune/internal/toy"
)

func TestStopReasons(t *testing.T) {
	repeat := toy.StrategyFunc(func(ctx context.Context, run core.Run) (err error) {
		for err == nil {
			_, err = run.Evaluate(ctx, toy.Point("halve"))
		}
		return err
	})
	wait := toy.StrategyFunc(func(ctx context.Context, run core.Run) error {
		_, err := run.Evaluate(ctx, toy.Point("halve halve trim"))
		<-ctx.Done()
		return cmp.Or(err, ctx.Err())
	})
	for want, c := range map[core.Stop]struct {
		change func(*core.Config)
		trials int
	}{
		core.StopBudget:    {func(*core.Config) {}, 7},
		core.StopConverged: {func(c *core.Config) { c.Strategy = repeat }, 1},
		core.StopTime:      {func(c *core.Config) { c.Strategy, c.Time = wait, 2*time.Second }, 1},
	} {
		config := new(toy.Compiler).Config(wander, 7, 4)
		c.change(&config)
		result, _ := toy.Tune(t, config)
		for _, target := range result.Targets {
			if target.Stop != want || target.Trials != c.trials {
				t.Errorf("got %s after %d trials, want %s after %d", target.Stop, target.Trials, want, c.trials)
			}
		}
	}
}

func TestPointsOutsideTheSpaceAreRefused(t *testing.T) {
	pad := toy.Point("").Params
	for want, p := range map[string]core.Point{
		`no phase "melt"`:    toy.Point("melt"),
		"limit of 12":        toy.Point(strings.Repeat("trim ", 13)),
		"only on the whole":  {Parts: map[string][]string{"f": {"inline"}}, Params: pad},
		"pad must be one of": {Params: map[string]core.Value{"pad": {Int: 3}}},
		"does not have all":  {Params: map[string]core.Value{"pad": {}, "other": {}}},
	} {
		// A strategy that drops the error must not hide it.
		careless := toy.StrategyFunc(func(ctx context.Context, run core.Run) error {
			_, _ = run.Evaluate(ctx, p)
			return nil
		})
		if _, err := core.Tune(t.Context(), new(toy.Compiler).Config(careless, 5, 1)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestWinnerKeepsOnlyWhatMatters(t *testing.T) {
	config := new(toy.Compiler).Config(toy.StrategyFunc(func(ctx context.Context, run core.Run) error {
		p := toy.Point("sweep rename halve mark halve")
		p.Parts = map[string][]string{"h": {"rename", "trim", "sweep", "mark"}, "gone": {"trim"}}
		_, err := run.Evaluate(ctx, p)
		return err
	}), 0, 1)
	config.Description.Targets[0].Baseline = nil
	result, trials := toy.Tune(t, config)
	best := result.Targets[0].Best
	if !slices.Equal(best.Point.Sequence, []string{"halve", "mark", "halve"}) || len(best.Point.Parts) != 1 || !slices.Equal(best.Point.Parts["h"], []string{"trim", "sweep"}) {
		t.Errorf("got %v", best.Point)
	}
	if best.Objective != trials["one"][0].Cost || result.Targets[0].Trials != 1 || result.Counts.Proposed != 2 {
		t.Errorf("reducing changed the cost or the counts: %+v, %+v", result.Targets[0], result.Counts)
	}
}

func TestWorseRunSaysWhatItDisplaces(t *testing.T) {
	path := filepath.Join(t.TempDir(), "store.db")
	good, _ := toy.TuneWithStore(t, path, toy.Script(new(toy.Compiler), "halve halve trim halve mark sweep halve"))
	bad, _ := toy.TuneWithStore(t, path, toy.Script(new(toy.Compiler), "unroll"))
	if got := bad.Targets[0].Displaced; good.Targets[0].Displaced != nil || got == nil || got.Objective != good.Targets[0].Best.Objective {
		t.Errorf("got %+v after %+v", got, good.Targets[0].Best)
	}
}

func TestFinalistOutlivesItsReducedForm(t *testing.T) {
	fragile := &toy.Tampered{After: func(request core.Request, _ *core.Build) error {
		if request.Fresh && !slices.Contains(request.Point.Sequence, "rename") {
			return &core.Failure{Cause: core.CauseCrash}
		}
		return nil
	}}
	config := fragile.Script("halve rename")
	config.Description.Targets[0].Baseline = nil
	if result, _ := toy.Tune(t, config); result.Targets[0].Best == nil || len(result.Targets[0].Best.Point.Sequence) != 2 {
		t.Errorf("got %+v", result.Targets[0])
	}
}

func TestBaselineWinsUnlessBeaten(t *testing.T) {
	result, _ := toy.Tune(t, toy.Script(new(toy.Compiler), "unroll"))
	if target := result.Targets[0]; target.Best != target.Baseline || !target.Succeeded {
		t.Errorf("got %+v", target)
	}
}

func TestWinnerThatCannotBeRebuiltIsNotReported(t *testing.T) {
	lucky := &toy.Tampered{After: func(request core.Request, build *core.Build) error {
		if slices.Contains(request.Point.Sequence, "unroll") && !request.Fresh {
			build.Code, build.Canonical, build.Metrics["size"] = core.HashOf("luck"), core.Hash{}, 1
		}
		return nil
	}}
	config := lucky.Script("unroll", "halve")
	config.Description.Targets[0].Baseline = nil
	result, _ := toy.Tune(t, config)
	target := result.Targets[0]
	if !slices.Equal(target.Best.Point.Sequence, []string{"halve"}) || len(target.Failures) != 1 || target.Failures[0].Cause != core.CauseUnstable {
		t.Errorf("got %v and %+v", target.Best.Point, target.Failures)
	}
}

// shipper builds 3 bytes smaller than it searches, and breaks if two tuned
// targets meet.
type shipper struct{ toy.Compiler }

func (*shipper) Export(context.Context, []core.Choice) (*core.Export, error) {
	return &core.Export{Files: map[string][]byte{"recipe": nil}, Command: []string{"cook"}}, nil
}

func (*shipper) Rebuild(_ context.Context, choices []core.Choice) ([]core.Metrics, error) {
	if len(choices) > 1 {
		return nil, &core.Failure{Cause: core.CauseOutput, Message: "they clash"}
	}
	return []core.Metrics{{"size": toy.Oracle(*choices[0].Point)["size"] - 3}}, nil
}

func TestWinnersAreJudgedAsShipped(t *testing.T) {
	e := &shipper{}
	config := e.Config(wander, 300, 0)
	config.Workers, config.Reproducers = []core.Evaluator{e}, t.TempDir()
	config.Description.Targets[0].Baseline, config.Description.Targets[1].Baseline = core.Metrics{"size": 9999}, core.Metrics{"size": 9999}
	result, _ := toy.Tune(t, config)
	first, second := result.Targets[0], result.Targets[1]
	if want := toy.Oracle(*first.Best.Point)["size"] - 3; first.Best.Objective != want {
		t.Errorf("reported %v, but %v was built", first.Best.Objective, want)
	}
	if second.Best.Point != nil {
		t.Errorf("a winner that breaks the program was reported: %v", second.Best.Point)
	}
	if command := second.Failures[len(second.Failures)-1].Examples[0].Command; len(command) != 2 || command[0] != "cook" {
		t.Errorf("a failure has the command %q", command)
	}
}
