package app

// This file makes the runs of a comparison on one problem.

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/attune/attune/core"
	"github.com/attune/attune/core/search"
	"github.com/attune/attune/core/usage"
	"github.com/attune/attune/internal/host"
	"github.com/attune/attune/internal/ranking"
	"github.com/attune/attune/internal/report"
	"github.com/attune/attune/internal/version"
	"github.com/attune/attune/strategies/exhaustive"
	"github.com/attune/attune/strategies/random"
)

// maxSearchedWhole is the largest free space that is searched whole, for want of a recording.
const maxSearchedWhole = 100_000

// runOn fills in a problem's result, and adds it to the study.
func (c *comparer) runOn(
	ctx, interruptCtx context.Context, p *openProblem, strategies []search.NamedStrategy, result *ranking.Problem,
) error {
	config, err := c.prepare(interruptCtx, p)
	if err != nil {
		return err
	}
	result.Tools = p.description.Tools
	result.SeedOffset = c.nextSeedOffset(p.description)
	config.Seed += result.SeedOffset
	means := c.Means || c.Cutoff.End > 0
	recorded, err := search.RecordedPopulations(config, means)
	if err != nil {
		return err
	}
	methodology, err := c.setBudget(result, p.description, recorded)
	if err != nil {
		return usage.Errorf("%s: %v", result.Name, err)
	}
	config.Budget = result.Budget.Trials
	plan := search.Plan{Strategies: strategies, Seeds: c.Seeds, Time: result.Budget.Time, Means: means}
	if recorded == nil {
		plan.Sampling = c.sampling(config)
	}

	compared, err := c.runPlan(ctx, config, plan, result.Name)
	if err != nil {
		return err
	}
	if err := c.takeRuns(result, compared); err != nil {
		return err
	}
	populations := slices.Concat(recorded, compared.Populations)
	result.Noise = noiseOf(compared, populations)
	if config.HasPopulations() {
		result.Baseline = ranking.NewBaseline(populations, result.Budget)
	} else {
		result.Baseline = ranking.NewBaselineOfRuns(compared.RandomCurves, result.Budget)
	}
	if p.Objective.HasSeveral() {
		result.Front = &ranking.Front{Objectives: p.Objective.String(), References: compared.References}
		result.Objective = core.Objective{Expression: "hypervolume", Maximize: true}
	}
	if methodology != nil {
		result.Methodology = methodology.Score(result, c.Strategies)
	}
	c.study.Problems = append(c.study.Problems, result)
	return nil
}

func (c *comparer) prepare(interruptCtx context.Context, p *openProblem) (core.Config, error) {
	config := c.config(interruptCtx, c.console, p)
	config.Store = c.stored
	config.Label = c.label
	var err error
	config.Pool, err = c.pool.offer(interruptCtx, p)
	if err != nil {
		return config, err
	}
	// Starting an evaluator is no part of any trial's time.
	for _, evaluator := range config.Workers {
		if err := evaluator.(*host.Evaluator).Start(interruptCtx); err != nil {
			return config, err
		}
	}
	return config, nil
}

// nextSeedOffset keeps the problems independent, as the tests over them need. A search takes its chances
// from its seed and its targets' names, so problems with equal names would share their luck.
func (c *comparer) nextSeedOffset(d *core.Description) uint64 {
	var names []string
	for _, target := range d.Targets {
		names = append(names, target.Name)
	}
	key := strings.Join(names, "\x00")
	earlier := c.targetUses[key]
	c.targetUses[key]++
	return earlier << 32
}

// setBudget returns the methodology's scale, if the budget is by that. recorded is nil unless the problem is a table.
func (c *comparer) setBudget(
	result *ranking.Problem, d *core.Description, recorded []search.Population,
) (*ranking.MethodologyScale, error) {
	result.Budget = ranking.Budget{Trials: c.Budget, Time: c.Time}
	lacksTimes := func(t core.Target) bool { return !t.HeldOut && !t.Recording.HasTimes() }
	result.HasRecordedTimes = !slices.ContainsFunc(d.Targets, lacksTimes)
	switch {
	case c.Time > 0 && d.Targets[0].Recording != nil && !result.HasRecordedTimes:
		return nil, errors.New("--time needs to know how long each trial took, which this table does not say; " +
			"use --budget, or name a CSV's columns in build_time and run_time")
	case c.Cutoff.End == 0:
		return nil, nil
	case len(recorded) != 1:
		return nil, errors.New("--cutoff needs every point's result, and so one table with one objective; use --budget")
	}
	scale, err := ranking.NewMethodologyScale(recorded[0], c.Cutoff)
	if err != nil {
		return nil, err
	}
	result.Budget = scale.Budget()
	return scale, nil
}

// sampling says how to learn what random search would find.
func (c *comparer) sampling(config core.Config) search.Sampling {
	d := config.Description
	identity := func(name string) core.Hash { return core.HashOf(version.Exact(), name) }
	if size := largestGrid(d); d.Free && config.HasPopulations() && len(d.Timed) == 0 && size <= maxSearchedWhole {
		all := search.NamedStrategy{Strategy: exhaustive.Strategy{}, Identity: identity("exhaustive")}
		return search.Sampling{NamedStrategy: all, Runs: 1, Budget: int(size)}
	}
	draws := search.NamedStrategy{Strategy: random.Strategy{}, Identity: identity("random")}
	return search.Sampling{NamedStrategy: draws, Runs: c.RandomRuns, Budget: c.Budget, Time: c.Time}
}

// largestGrid returns the most points that a target has, or +Inf if one has more than parameters.
func largestGrid(d *core.Description) float64 {
	largest := 0.0
	for _, target := range d.Targets {
		if len(target.Space.Phases) > 0 {
			return math.Inf(1)
		}
		s, err := core.NewSpace(target.Space)
		if err != nil {
			return math.Inf(1) // The search reports it.
		}
		size, _ := s.Size()
		largest = max(largest, size)
	}
	return largest
}

func (c *comparer) runPlan(
	ctx context.Context, config core.Config, plan search.Plan, name string,
) (*search.Comparison, error) {
	perTarget := config.Budget*plan.Seeds*len(plan.Strategies) + plan.Sampling.Budget*plan.Sampling.Runs
	progress := report.ShowComparison(c.console.Err, name, perTarget*len(config.Description.Targets), c.pool.status)
	defer progress.Stop()
	config.Observe = progress.Observe
	return search.Compare(ctx, config, plan)
}

// takeRuns refuses a comparison that has nothing to show.
func (c *comparer) takeRuns(result *ranking.Problem, compared *search.Comparison) error {
	for strategy, fault := range compared.Faults {
		result.Faults[strategy] = fault.Error()
	}
	hasSuccess := func(curve search.Curve) bool { return !math.IsInf(slices.Min(curve.Costs), 1) }
	switch {
	case len(result.Faults) == len(c.Strategies):
	case len(compared.Curves) == 0:
		return errors.New("interrupted before every strategy had finished a seed; the same command carries on")
	case slices.ContainsFunc(compared.Curves, hasSuccess):
	case result.Budget.Time > 0 && compared.Failures == nil:
		return usage.Errorf("%s: no trial ended within %v; raise --time", result.Name, result.Budget.Time)
	default:
		return fmt.Errorf("%s: %w", result.Name, report.NoSuccess(compared.Failures))
	}
	for _, curve := range compared.Curves {
		curve.Seed -= result.SeedOffset
		result.Curves = append(result.Curves, curve)
	}
	c.study.Counts.Add(compared.Counts)
	c.reused += compared.Reused
	return nil
}

func noiseOf(compared *search.Comparison, populations []search.Population) ranking.Noise {
	switch {
	case compared.IsNoisy:
		return ranking.Measured
	case slices.ContainsFunc(populations, func(p search.Population) bool { return p.Seen != nil }):
		return ranking.Repeats
	}
	return ranking.NoNoise
}
