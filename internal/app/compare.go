package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/attune/attune/core"
	"github.com/attune/attune/core/cache"
	"github.com/attune/attune/core/problem"
	"github.com/attune/attune/core/search"
	"github.com/attune/attune/core/store"
	"github.com/attune/attune/core/usage"
	"github.com/attune/attune/internal/host"
	"github.com/attune/attune/internal/report"
	"github.com/attune/attune/internal/report/comparison"
	"github.com/attune/attune/strategies/exhaustive"
	"github.com/attune/attune/strategies/random"
)

const (
	// referenceStrategy is the one that scores are measured from. It runs even if it is not compared.
	referenceStrategy = "random"
	// maxSearchedWhole is the largest free space that is searched whole for its optimum.
	maxSearchedWhole = 100_000
)

// A NamedProblem is one of those in a comparison.
type NamedProblem struct {
	Name    string
	Problem *problem.Problem
}

// Compare runs each strategy on each problem with many seeds, and reports their ranking.
func Compare(
	ctx, interruptCtx context.Context, console Console, problems []NamedProblem, o CompareOptions,
) (err error) {
	c := &comparer{CompareOptions: o, console: console, faults: map[string]string{}}
	choices := make([][]*strategyChoice, len(problems))
	for i, p := range problems {
		choices[i], err = c.chooseStrategies(p.Problem)
		if err != nil {
			return err
		}
	}
	c.pool, err = startWorkerPool(interruptCtx, console, o.SearchOptions)
	if err != nil {
		return err
	}
	defer c.pool.close()
	c.store, err = store.Open(o.Store)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, c.store.Close()) }()

	for i, p := range problems {
		err := c.compareOn(ctx, interruptCtx, p, choices[i])
		if interruptCtx.Err() != nil && len(c.results) > 0 {
			console.say("Interrupted: the report has the seeds that every strategy finished. The same command carries on.")
			break
		}
		if err != nil {
			return err
		}
	}
	return c.report()
}

// A comparer is one call of Compare.
type comparer struct {
	CompareOptions
	console Console
	pool    *workerPool
	store   *store.Store

	// results has one for each problem so far.
	results []*comparison.Problem
	counts  cache.Counts
	// faults says why a strategy is left out, by its name.
	faults map[string]string
}

// chooseStrategies sets each strategy up with a problem's options.
func (c *comparer) chooseStrategies(p *problem.Problem) ([]*strategyChoice, error) {
	var choices []*strategyChoice
	for _, name := range c.Strategies {
		choice, err := chooseStrategy("--strategies", name, p, c.optionsOf(name), c.Strategies)
		if err != nil {
			return nil, err
		}
		choices = append(choices, choice)
	}
	return choices, nil
}

// compareOn starts the strategies, and adds their runs on one problem. A plugin that does not start is left out.
func (c *comparer) compareOn(ctx, interruptCtx context.Context, p NamedProblem, choices []*strategyChoice) error {
	var started []search.NamedStrategy
	for i, name := range c.Strategies {
		if c.faults[name] != "" {
			continue
		}
		strategy, stop, err := choices[i].start(interruptCtx, c.StrategyTimeout, c.console.logger())
		if err != nil && (usage.Is(err) || interruptCtx.Err() != nil) {
			return err
		}
		if err != nil {
			c.faults[name] = err.Error()
			continue
		}
		defer stop()
		started = append(started, search.NamedStrategy{Name: name, Strategy: strategy})
	}
	if !slices.Contains(c.Strategies, referenceStrategy) {
		started = append(started, search.NamedStrategy{Name: referenceStrategy, Strategy: random.Strategy{}})
	}
	return withEvaluator(interruptCtx, c.console, p.Problem, func(open *openProblem) error {
		config, err := c.prepare(interruptCtx, open, p.Name)
		if err != nil {
			return err
		}
		return c.run(ctx, config, started)
	})
}

func (c *comparer) prepare(interruptCtx context.Context, p *openProblem, name string) (core.Config, error) {
	config := c.config(interruptCtx, c.console, p)
	config.Store = c.store
	config.Label = search.Label{Problem: name, Strategy: strings.Join(c.Strategies, ",")}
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

func (c *comparer) run(ctx context.Context, config core.Config, started []search.NamedStrategy) error {
	name := config.Label.Problem
	maxTrials := c.Budget * c.Seeds * len(started) * len(config.Description.Targets)
	progress := report.ShowComparison(c.console.Err, name, maxTrials, c.pool.status)
	config.Observe = progress.Observe
	compared, err := search.Compare(ctx, config, started, c.Seeds)
	progress.Stop()
	if err != nil {
		return err
	}
	c.counts.Add(compared.Counts)
	for strategy, fault := range compared.Faults {
		c.faults[strategy] = cmp.Or(c.faults[strategy], fault.Error())
	}

	if len(compared.Curves) == 0 {
		return errors.New("interrupted before every strategy had finished a seed; the same command carries on")
	}
	hasSuccess := func(curve search.Curve) bool { return !math.IsInf(slices.Min(curve.Costs), 1) }
	if !slices.ContainsFunc(compared.Curves, hasSuccess) {
		return fmt.Errorf("%s: %w", name, report.NoSuccess(compared.Failures))
	}
	result := &comparison.Problem{Name: name, Objective: config.Objective, Curves: compared.Curves}
	for _, curve := range compared.Curves {
		if curve.Strategy == referenceStrategy {
			result.Random = append(result.Random, curve)
		}
	}
	result.Optimum, err = findOptimum(ctx, config)
	if err != nil {
		return err
	}
	c.results = append(c.results, result)
	return nil
}

// findOptimum tries every point, where they are few and cost next to nothing. Otherwise it returns +Inf.
func findOptimum(ctx context.Context, config core.Config) (float64, error) {
	unknown := math.Inf(1)
	targets := config.Description.Targets
	if !config.Description.Free || len(targets) != 1 || len(targets[0].Space.Rows) > maxSearchedWhole {
		return unknown, nil
	}
	config.Budget = maxSearchedWhole + 1
	config.Observe = nil
	config.Pool = nil
	config.Label = search.Label{}
	whole, err := search.Compare(ctx, config, []search.NamedStrategy{{Strategy: exhaustive.Strategy{}}}, 1)
	if err != nil || len(whole.Curves) != 1 || len(whole.Curves[0].Costs) > maxSearchedWhole {
		return unknown, err
	}
	return slices.Min(whole.Curves[0].Costs), nil
}

func (c *comparer) report() error {
	isLeftOut := func(curve search.Curve) bool {
		return c.faults[curve.Strategy] != "" || !slices.Contains(c.Strategies, curve.Strategy)
	}
	for _, result := range c.results {
		result.Curves = slices.DeleteFunc(result.Curves, isLeftOut)
	}
	for _, name := range slices.Sorted(maps.Keys(c.faults)) {
		c.console.say("%s is left out: %s", name, c.faults[name])
	}
	if len(c.results[0].Curves) == 0 {
		return errors.New("no strategy finished")
	}
	ranking := comparison.New(c.results, c.Budget)
	ranking.Counts = c.counts
	ranking.Faults = c.faults
	write := ranking.WriteText
	if c.JSON {
		write = ranking.WriteJSON
	}
	outErr := write(c.console.Out)
	htmlErr := c.console.writeFile(c.HTML, ranking.WriteHTML)
	csvErr := c.console.writeFile(c.CSV, ranking.WriteCSV)
	return errors.Join(outErr, htmlErr, csvErr)
}
