package app

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/attune/attune/core"
	"github.com/attune/attune/core/eval"
	"github.com/attune/attune/core/search"
	"github.com/attune/attune/core/store"
	"github.com/attune/attune/core/usage"
	"github.com/attune/attune/internal/report/cell"
)

// A picker takes from a front the point that meets a bound, and is best in the first objective
// that the bound leaves free.
type picker struct {
	problem *openProblem
	bound   string
	// free is the place of that objective.
	free int
}

// newPicker refuses a bound that cannot be read.
func newPicker(p *openProblem, bound string) (picker, error) {
	if !p.Objective.HasSeveral() {
		return picker{}, usage.Errorf("--pick chooses from a front, and this problem has one objective; use its key require")
	}
	bounded := core.Objective{Require: bound}.Metrics()
	isFree := func(o core.Objective) bool {
		return !slices.ContainsFunc(o.Metrics(), func(name string) bool { return slices.Contains(bounded, name) })
	}
	k := picker{problem: p, bound: bound, free: max(0, slices.IndexFunc(p.Objective.All(), isFree))}
	_, err := k.scorer()
	return k, err
}

// scorer returns one that fails the metrics which do not meet the bound.
func (k picker) scorer() (*eval.Scorer, error) {
	description := k.problem.description
	scorer, err := eval.NewScorer(core.Objective{Expression: "0", Require: k.bound}, description, &description.Targets[0])
	if keyErr, ok := usage.AsKeyError(err); ok {
		why, _, _ := strings.Cut(keyErr.Message, "; it is a condition")
		return nil, usage.Errorf("--pick: %s; it is a bound on metrics, as in --pick 'size <= 65536'", why)
	}
	return scorer, err
}

// pickAll puts its picks in place of the choices, and tests them together as the user will build them.
// fronts has that of each choice's target, or nil.
func (k picker) pickAll(ctx context.Context, console Console, choices []core.Choice, fronts []*core.Front) error {
	for i, front := range fronts {
		if front == nil {
			continue
		}
		p, err := k.pick(front)
		if err != nil {
			return fmt.Errorf("%s: %w", choices[i].Target, err)
		}
		choices[i].Point = p.Point
		console.say("For %s, the pick has %s.", choices[i].Target, k.describe(p))
	}
	var err error
	if k.problem.description.Checks {
		err = k.problem.evaluator.Check(ctx, choices)
	} else if len(choices) > 1 {
		_, err = k.problem.evaluator.Rebuild(ctx, choices)
	}
	if err != nil && !errors.Is(err, errors.ErrUnsupported) {
		return fmt.Errorf("the pick fails its check; give another bound: %w", err)
	}
	return nil
}

func (k picker) pick(front *core.Front) (search.FrontPoint, error) {
	scorer, err := k.scorer()
	if err != nil {
		return search.FrontPoint{}, err
	}
	var best *search.FrontPoint
	cost := func(p search.FrontPoint) float64 { return k.problem.Objective.Values(p.Objectives)[k.free] }
	for _, p := range front.Points {
		_, failure := scorer.WithBaseline(front.Baseline).Cost(p.Metrics)
		switch {
		case failure != nil && failure.Cause != core.CauseRequirement:
			return p, usage.Errorf("--pick: %s", strings.Replace(failure.Message, "the objective", "it", 1))
		case failure == nil && (best == nil || cost(p) < cost(*best)):
			best = &p
		}
	}
	if best == nil {
		first, last := front.Points[0], front.Points[len(front.Points)-1]
		const format = "no point of the front meets %s; it runs from %s to %s. Loosen the bound, or search for longer"
		return first, fmt.Errorf(format, k.bound, k.describe(first), k.describe(last))
	}
	return *best, nil
}

func (k picker) describe(p search.FrontPoint) string {
	var values []string
	for i, one := range k.problem.Objective.All() {
		values = append(values, one.Expression+" = "+cell.Number(p.Objectives[i]))
	}
	return strings.Join(values, " and ")
}

// pickStored is pickAll for the fronts of the last run. An empty bound leaves the choices as they are.
func pickStored(
	ctx context.Context, console Console, p *openProblem, s *store.Store, choices []core.Choice, bound string,
) error {
	if bound == "" {
		sayUnpicked(console, p.Objective)
		return nil
	}
	k, err := newPicker(p, bound)
	if err != nil {
		return err
	}
	fronts := make([]*core.Front, len(choices))
	for i := range fronts {
		fronts[i], err = s.Front(&p.description.Targets[i], p.Objective)
		if err != nil {
			return err
		}
	}
	return k.pickAll(ctx, console, choices, fronts)
}

// sayUnpicked tells what an export holds if the user gave no bound.
func sayUnpicked(console Console, objective core.Objective) {
	if objective.HasSeveral() {
		const format = "The export has the point that is best in %s. To take another from the front, give --pick a bound."
		console.say(format, objective.Expression)
	}
}
