package conformance

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sync/atomic"

	"github.com/attune/attune/core"
)

// A subject is the strategy under test. It keeps the first error of its runs,
// which outweighs whatever a case then makes of their results.
type subject struct {
	ctx      context.Context
	strategy core.Strategy
	err      error
}

// A problem is a space, and a cost that may be a failure.
type problem struct {
	space core.SpaceDef
	cost  func(core.Point) (float64, error)
}

// An outcome is what a run did on its first target.
type outcome struct {
	core.TargetResult
	trials []core.Trial
	// measured counts the calls of the cost.
	measured int
}

func (s *subject) run(p problem, budget int, adjust ...func(*core.Config)) (o outcome) {
	var calls atomic.Int64
	f := &core.Function{Name: "case", Space: p.space, Cost: func(_ context.Context, point core.Point) (float64, error) {
		calls.Add(1)
		return p.cost(point)
	}}
	config := f.Config(recovering{s.strategy}, budget)
	config.Observe = func(event core.Event) {
		if event.Trial != nil && event.Target == f.Name {
			o.trials = append(o.trials, *event.Trial)
		}
	}
	for _, change := range adjust {
		change(&config)
	}
	if s.err == nil {
		var result *core.Result
		result, s.err = core.Tune(s.ctx, config)
		if s.err == nil {
			o.TargetResult = result.Targets[0]
			o.measured = int(calls.Load())
		}
	}
	return o
}

// recovering turns a panic into an error.
type recovering struct{ core.Strategy }

func (g recovering) Joint() bool {
	joint, ok := g.Strategy.(core.JointStrategy)
	return ok && joint.Joint()
}

func (g recovering) Search(ctx context.Context, run core.Run) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("the strategy panicked: %v", cause)
		}
	}()
	return g.Strategy.Search(ctx, run)
}

func workers(n int) func(*core.Config) {
	return func(c *core.Config) { c.Workers = slices.Repeat(c.Workers, n) }
}

func maximize(c *core.Config) { c.Objective.Maximize = true }

func (o outcome) hasBest(want float64) error {
	const advice = "the budget covers the space, so a strategy that has nothing left nearby should go on from Draw"
	if o.Best == nil {
		return fmt.Errorf("there is no best after %d trials, and it should be %v; %s", o.Trials, want, advice)
	}
	if o.Best.Objective != want {
		return fmt.Errorf("the best is %v after %d trials, and should be %v; %s", o.Best.Objective, o.Trials, want, advice)
	}
	return nil
}

func (o outcome) ends(stop core.Stop, trials int) error {
	if o.Stop != stop || o.Trials != trials {
		return fmt.Errorf("it stopped as %q after %d trials, and should stop as %q after %d; "+
			"a strategy should propose new points until Evaluate returns an error, and Draw always has one",
			string(o.Stop), o.Trials, string(stop), trials)
	}
	return nil
}

// repeats says where o parts from an earlier run.
func (o outcome) repeats(earlier outcome, how string) error {
	for i := range min(len(o.trials), len(earlier.trials)) {
		if a, b := earlier.trials[i].Point, o.trials[i].Point; a.Hash() != b.Hash() {
			return fmt.Errorf("%s, trial %d is %v where it was %v; take all chance from the run's random source or seed, "+
				"and keep nothing between searches", how, i+1, b, a)
		}
	}
	return cmp.Or(o.ends(earlier.Stop, earlier.Trials), o.hasBest(cmp.Or(earlier.Best, &core.Score{}).Objective))
}
