package app

import (
	"context"
	"errors"
	"strings"

	"github.com/attune/attune/core/problem"
	"github.com/attune/attune/core/search"
	"github.com/attune/attune/core/store"
	"github.com/attune/attune/core/usage"
	"github.com/attune/attune/internal/ranking"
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
	c := &comparer{CompareOptions: o, console: console, targetUses: map[string]uint64{}}
	c.study = ranking.Study{Strategies: o.Strategies, FinalOnly: o.FinalOnly}
	var names []string
	choices := make([][]*strategyChoice, len(problems))
	for i, p := range problems {
		names = append(names, p.Name)
		choices[i], err = c.chooseStrategies(p.Problem)
		if err != nil {
			return err
		}
	}
	c.label = search.Label{Problem: strings.Join(names, " "), Strategy: strings.Join(o.Strategies, ",")}
	c.pool, err = startWorkerPool(interruptCtx, console, o.SearchOptions)
	if err != nil {
		return err
	}
	defer c.pool.close()
	s, err := store.Open(o.Store)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, s.Close()) }()
	c.stored = s.NewComparison()

	var leftOut error
	for i, p := range problems {
		err := c.compareOn(ctx, interruptCtx, p, choices[i])
		if interruptCtx.Err() != nil && len(c.study.Problems) > 0 {
			console.say("Interrupted: the report has the seeds that every strategy finished. The same command carries on.")
			break
		}
		if err != nil && (len(problems) == 1 || interruptCtx.Err() != nil) {
			return err
		}
		if err != nil {
			console.say("%s is left out, for a reason that follows the report.", p.Name)
			leftOut = errors.Join(leftOut, err)
		}
	}
	if len(c.study.Problems) == 0 {
		return leftOut
	}
	return errors.Join(c.finish(), leftOut)
}

// A comparer is one call of Compare.
type comparer struct {
	CompareOptions
	console Console
	label   search.Label
	pool    *workerPool
	stored  *store.Comparison

	// study has the problems so far.
	study ranking.Study
	// targetUses counts those problems by the names of their targets.
	targetUses map[string]uint64
	// reused counts the runs that came from the store.
	reused int
}

// chooseStrategies sets each strategy up with a problem's options.
func (c *comparer) chooseStrategies(p *problem.Problem) ([]*strategyChoice, error) {
	var choices []*strategyChoice
	for _, name := range c.Strategies {
		withoutSeed, _ := cutSeed(name, c.Seed)
		choice, err := chooseStrategy("--strategies", withoutSeed, p, c.optionsOf(name), c.Strategies)
		if err != nil {
			return nil, err
		}
		choices = append(choices, choice)
	}
	return choices, nil
}

// compareOn starts the strategies, and adds their runs on one problem. A plugin that does not start is left out.
func (c *comparer) compareOn(ctx, interruptCtx context.Context, p NamedProblem, choices []*strategyChoice) error {
	result := &ranking.Problem{Name: p.Name, Objective: p.Problem.Objective, Faults: map[string]string{}}
	var started []search.NamedStrategy
	for i, name := range c.Strategies {
		named, stop, err := choices[i].startCompared(interruptCtx, c.SearchOptions, c.console.logger())
		if err != nil && (usage.Is(err) || interruptCtx.Err() != nil) {
			return err
		}
		if err != nil {
			result.Faults[name] = err.Error()
			continue
		}
		defer stop()
		_, firstSeed := cutSeed(name, c.Seed)
		named.Name = name
		named.SeedOffset = uint64(firstSeed - c.Seed)
		started = append(started, named)
	}
	return withEvaluator(interruptCtx, c.console, p.Problem, func(open *openProblem) error {
		return c.runOn(ctx, interruptCtx, open, started, result)
	})
}

// finish stores the comparison, and reports it.
func (c *comparer) finish() error {
	runs := 0
	for _, p := range c.study.Problems {
		runs += len(p.Curves)
		for _, name := range c.Strategies {
			if p.Faults[name] != "" {
				c.console.say("%s is left out on %s: %s", name, p.Name, p.Faults[name])
			}
		}
	}
	if runs == 0 {
		return errors.New("no strategy finished")
	}
	number, storeErr := c.stored.End(&c.study)
	r := ranking.New(&c.study)
	outErr := printComparison(c.console, r, c.JSON)
	filesErr := c.Files.write(c.console, r)
	if c.reused > 0 {
		c.console.say("%d of the %d runs came from the store.", c.reused, runs)
	}
	if storeErr == nil && !c.JSON {
		c.console.say("This is comparison %d in %s, for 'attune show' and 'attune report'.", number, c.Store)
	}
	return errors.Join(storeErr, outErr, filesErr)
}
