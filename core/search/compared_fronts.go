package search

import (
	"context"
	"math"
	"slices"

	"github.com/attune/attune/core/pareto"
)

// This file turns the runs of a comparison with several objectives into curves. The cost of a
// run is then its hypervolume, negated.

// A FrontStep is a trial that looked as if it joined its run's front.
// The names of its fields are part of the store's format.
type FrontStep struct {
	// Trial is its place in the run. Seen are the costs that the strategy was given, and Costs the true ones.
	Trial       int
	Seen, Costs []float64
}

func seenOf(step FrontStep) []float64 { return step.Seen }

// frontSteps takes the first so many trials.
func (h *history) frontSteps(ctx context.Context, trials int) (steps []FrontStep, err error) {
	for i, trial := range h.trials[:trials] {
		coversIt := func(step FrontStep) bool { return pareto.Covers(step.Seen, trial.seenCosts) }
		if trial.seenCosts == nil || slices.ContainsFunc(steps, coversIt) {
			continue
		}
		step := FrontStep{Trial: i, Seen: trial.seenCosts, Costs: trial.costs}
		if h.isNoisy {
			again, err := h.pipeline.MeasureAfresh(ctx, trial.point, freshRuns)
			if err != nil {
				return nil, err
			}
			step.Costs = again.Costs
		}
		steps = append(steps, step)
	}
	return steps, nil
}

// trueFront returns the true costs of the steps that look best.
func trueFront(steps []FrontStep) (costs [][]float64) {
	for _, step := range pareto.Front(steps, seenOf) {
		if step.Costs != nil {
			costs = append(costs, step.Costs)
		}
	}
	return costs
}

// references returns one for each target. Unless the objective has its own, it lies beyond the fronts of
// the random runs, and so does not depend on which strategies are compared.
func (c *comparer) references() (references [][]float64) {
	objective := c.session.Objective
	for t := range c.targets {
		reference := objective.Values(objective.Reference)
		if reference == nil {
			reference = referenceBeyond(t, c.sampler)
		}
		if reference == nil {
			reference = referenceBeyond(t, c.entrants...)
		}
		references = append(references, reference)
	}
	return references
}

func referenceBeyond(target int, entrants ...*entrant) []float64 {
	var costs [][]float64
	for _, e := range entrants {
		for _, run := range e.runs {
			if run != nil {
				costs = append(costs, trueFront(run.Fronts[target])...)
			}
		}
	}
	return pareto.Reference(costs)
}

// hypervolumeCurve sums those of a run's targets.
func hypervolumeCurve(run *ComparedRun, references [][]float64) Curve {
	curve := run.Curve
	curve.Costs = make([]float64, len(run.Curve.Costs))
	for t, steps := range run.Fronts {
		cost := math.Inf(1)
		taken := 0
		for i := range curve.Costs {
			if taken < len(steps) && steps[taken].Trial == i && references[t] != nil {
				taken++
				cost = -pareto.Hypervolume(trueFront(steps[:taken]), references[t])
			}
			curve.Costs[i] += cost
		}
	}
	curve.Seen = curve.Last()
	return curve
}
