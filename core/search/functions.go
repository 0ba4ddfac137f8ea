package search

// This file finds the functions whose sizes a winner has changed most.

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"math"
	"slices"

	"github.com/attune/attune/core/eval"
	"github.com/attune/attune/core/search/internal/pipeline"
	"github.com/attune/attune/core/space"
)

// maxListedChanges is how many functions a result names.
const maxListedChanges = 12

// A FunctionChange is the size of a function in two builds. It is 0 where the function is absent.
type FunctionChange struct {
	Name     string  `json:"name"`
	Baseline float64 `json:"baseline"`
	Best     float64 `json:"best"`
}

// changesOfWinner returns nothing if the evaluator does not know the sizes of functions.
func changesOfWinner(ctx context.Context, pl *pipeline.Pipeline, winner *space.Point) ([]FunctionChange, error) {
	evaluator, err := pl.Evaluators.Acquire(ctx)
	if err != nil {
		return nil, err
	}
	defer pl.Evaluators.Release(evaluator)
	sizer, ok := evaluator.(eval.Sizer)
	if !ok {
		return nil, nil
	}
	baseline, err := sizer.FunctionSizes(ctx, eval.Choice{Target: pl.Target})
	if err != nil {
		return nil, unlessOnlyMissing(err)
	}
	best, err := sizer.FunctionSizes(ctx, eval.Choice{Target: pl.Target, Point: winner})
	if err != nil {
		return nil, unlessOnlyMissing(err)
	}
	return largestChanges(baseline, best), nil
}

// unlessOnlyMissing drops an error that says no more than that the sizes cannot be had, as after a
// timeout. The winner has been confirmed, and stands without them.
func unlessOnlyMissing(err error) error {
	if _, hasFailed := errors.AsType[*eval.Failure](err); hasFailed || errors.Is(err, errors.ErrUnsupported) {
		return nil
	}
	return err
}

// largestChanges orders them from the largest gain to the largest loss.
func largestChanges(baseline, best map[string]float64) []FunctionChange {
	names := slices.AppendSeq(slices.Collect(maps.Keys(baseline)), maps.Keys(best))
	slices.Sort(names)
	var changes []FunctionChange
	for _, name := range slices.Compact(names) {
		if best[name] != baseline[name] {
			changes = append(changes, FunctionChange{name, baseline[name], best[name]})
		}
	}
	growth := func(c FunctionChange) float64 { return c.Best - c.Baseline }
	slices.SortStableFunc(changes, func(a, b FunctionChange) int {
		return cmp.Compare(math.Abs(growth(b)), math.Abs(growth(a)))
	})
	changes = changes[:min(len(changes), maxListedChanges)]
	slices.SortStableFunc(changes, func(a, b FunctionChange) int { return cmp.Compare(growth(a), growth(b)) })
	return changes
}
