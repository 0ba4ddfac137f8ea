package search

import (
	"context"
	"math"
	"slices"

	"github.com/attune/attune/core/eval"
	"github.com/attune/attune/core/space"
	"github.com/attune/attune/core/timing"
	"github.com/attune/attune/core/usage"
)

// A targetState is a target that is ready to be searched. It never changes.
type targetState struct {
	*eval.Target
	space  *space.Space
	scorer *eval.Scorer
	// timedMetric is the first timed metric that the objective uses, or "".
	timedMetric string
	// baseline is nil if the target has none. baselineCost is then NaN.
	baseline     *Score
	baselineCost float64
	// fallback is the baseline, if that meets what the objective requires.
	fallback *Score
	// goalCost is that of the target's Goal, or -Inf.
	goalCost float64
	// instances is nil unless the problem has some. pointSpace is then the space without their parameter.
	instances  *eval.Instances
	pointSpace *space.Space
	// replay is nil unless the target has a recording.
	replay *replay
}

func (t *targetState) isTimed() bool { return t.timedMetric != "" }

func (t *targetState) scope() Scope { return Scope{Target: t.Target, Timed: t.isTimed()} }

func (t *targetState) baselineScope() Scope {
	return Scope{Target: t.Target, Timed: t.isTimed(), Baseline: true}
}

func (s *session) prepareTarget(ctx context.Context, target *eval.Target) (*targetState, error) {
	t := &targetState{Target: target, baselineCost: math.NaN()}
	var err error
	t.space, err = space.New(target.Space)
	if err != nil {
		return nil, err
	}
	if err := t.setInstances(s.Instances); err != nil {
		return nil, err
	}
	t.scorer, err = eval.NewScorer(s.Objective, s.Description, target)
	if err != nil {
		return nil, err
	}
	if i := slices.IndexFunc(s.Description.Timed, t.scorer.Uses); i >= 0 {
		t.timedMetric = s.Description.Timed[i]
	}
	baseline := target.Baseline
	if target.RunsBaseline {
		baseline, err = s.measureBaseline(ctx, t)
		if err != nil {
			return nil, err
		}
	}
	if baseline != nil {
		if err := t.setBaseline(baseline); err != nil {
			return nil, err
		}
	}
	t.goalCost = t.costOfGoal()
	t.replay, err = newReplay(target, t.scorer)
	return t, err
}

func (t *targetState) setInstances(instances *eval.Instances) (err error) {
	switch {
	case instances == nil:
		return nil
	case t.space.ParamIndex(eval.InstanceParam) < 0:
		return usage.KeyErrorf("instances", "this evaluator has a space of its own, and so cannot take them; leave them out")
	case t.Baseline != nil || t.RunsBaseline:
		return usage.KeyErrorf("instances", "the baseline is then the first start; give that in place of the evaluator's")
	}
	t.instances = instances
	t.pointSpace, err = space.New(t.Space.Without(eval.InstanceParam))
	return err
}

func (s *session) measureBaseline(ctx context.Context, t *targetState) (eval.Metrics, error) {
	pl := s.newPipeline(t)
	var err error
	pl.Cache, err = s.openCache(t.baselineScope())
	if err != nil {
		return nil, err
	}
	if t.isTimed() {
		// The objective may need the baseline, so the repeats watch a time alone.
		pl.Timer = timing.NewTimer(t.scorer.FirstUsing(t.timedMetric).Only(t.timedMetric))
	}
	return pl.Baseline(ctx, s.Workers[0])
}

func (t *targetState) setBaseline(metrics eval.Metrics) error {
	t.scorer = t.scorer.WithBaseline(metrics)
	cost, failure := t.scorer.WithoutRequire().Cost(metrics)
	if failure != nil {
		const format = "must be a number, but for the baseline of %s, %s"
		return usage.KeyErrorf(t.scorer.Key(), format, t.Name, failure.Message)
	}
	t.baselineCost = cost
	t.baseline = &Score{Objective: t.scorer.Value(cost), Metrics: metrics}
	if _, failure := t.scorer.Cost(metrics); failure == nil {
		t.fallback = t.baseline
	}
	return nil
}

// costOfGoal ignores a goal that lacks a metric of the objective, or that the baseline meets.
func (t *targetState) costOfGoal() float64 {
	cost, failure := t.scorer.Cost(t.Goal)
	if t.Goal == nil || t.scorer.HasSeveral() || failure != nil || t.baseline != nil && cost >= t.baselineCost {
		return math.Inf(-1)
	}
	return cost
}

// costToBeat is what a winner must cost less than.
func (t *targetState) costToBeat() float64 {
	if t.fallback == nil {
		return math.Inf(1)
	}
	return t.baselineCost
}
