package main

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/attune/attune/core/cache"
	problemfile "github.com/attune/attune/core/problem"
	"github.com/attune/attune/core/search"
	storefile "github.com/attune/attune/core/store"
	"github.com/attune/attune/core/usage"
	"github.com/attune/attune/internal/host"
	"github.com/attune/attune/internal/report/comparison"
	"github.com/attune/attune/strategies"
	"github.com/attune/attune/strategies/exhaustive"
	"github.com/attune/attune/strategies/random"
)

const (
	// maxCompared bounds the trials of a comparison, whose curves are in memory.
	maxCompared = 50_000_000
	// maxListed is the largest free space that is searched whole for its optimum.
	maxListed = 100_000
	// yardstick is the strategy that scores are measured from.
	yardstick = "random"
)

type compareFlags struct {
	problemFlags
	searchFlags
	strategies []string
	seeds      int
	html, csv  string
}

func compareCommand() *cobra.Command {
	var f compareFlags
	cmd := &cobra.Command{
		Use:   "compare PROBLEM.toml...",
		Short: "Rank strategies on equal budgets, over many seeds",
		Example: `  attune compare problem.toml --html report.html
  attune compare a.toml b.toml --strategies auto,tpe,ga,ga:population=8 --seeds 30 --budget 200`,
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := f.check(args); err != nil {
				return err
			}
			var entries []entry
			for _, path := range args {
				e, err := f.prepare(cmd, path)
				if err != nil {
					return err
				}
				entries = append(entries, e)
			}
			return f.compare(cmd.Context(), entries)
		},
	}
	f.problemFlags.register(cmd)
	f.searchFlags.register(cmd)
	cmd.Args = cobra.MinimumNArgs(1)
	flags := cmd.Flags()
	flags.StringSliceVar(&f.strategies, "strategies", generalStrategies(), "compare these `NAMES`, or paths of plugins; NAME:KEY=VALUE sets an option of one")
	flags.StringArrayVar(&f.options, "option", nil, "set an option, as `STRATEGY.KEY=VALUE`")
	flags.IntVar(&f.seeds, "seeds", 20, "run each strategy with `N` seeds, from --seed on")
	flags.IntVar(&f.budget, "budget", 100, "give each run `N` distinct points for each target")
	flags.StringVar(&f.html, "html", "", "also write a page with the curves to `FILE`")
	flags.StringVar(&f.csv, "csv", "", "also write every trial of every run to `FILE`")
	return cmd
}

func (f *compareFlags) check(problems []string) error {
	for i := range f.strategies {
		f.strategies[i] = strings.TrimSpace(f.strategies[i])
	}
	switch {
	case f.seeds < 1 || f.budget < 1:
		return usage.Errorf("--seeds and --budget must be at least 1")
	case len(f.strategies) == 0:
		return usage.Errorf("--strategies must name some of %s", strings.Join(strategies.Names(), ", "))
	case float64(f.seeds)*float64(f.budget)*float64(len(f.strategies)*len(problems)) > maxCompared:
		return usage.Errorf("this comparison passes the limit of %d trials in all; lower --seeds or --budget", maxCompared)
	}
	for _, list := range [][]string{f.strategies, problems} {
		for i, name := range list {
			if slices.Index(list, name) < i {
				return usage.Errorf("%s is named twice; keep one", name)
			}
		}
	}
	for _, option := range f.options {
		if !slices.ContainsFunc(f.strategies, func(name string) bool { return len(optionsOf(name, []string{option})) > 0 }) {
			return usage.Errorf("--option %s: must begin with one of the strategies compared, as in ga.population=10", option)
		}
	}
	if err := checkReports(f.html, f.csv); err != nil {
		return err
	}
	return f.searchFlags.check()
}

// optionsOf returns the options that are for a strategy, without its name.
func optionsOf(strategy string, options []string) (own []string) {
	name, _ := splitOptions(strategy)
	for _, option := range options {
		if rest, ok := strings.CutPrefix(option, shortName(name)+"."); ok {
			own = append(own, rest)
		}
	}
	return own
}

// An entry is a problem, with the strategies as it sets them up.
type entry struct {
	name    string
	problem *problemfile.Problem
	choices []*choice
}

func (f *compareFlags) prepare(cmd *cobra.Command, path string) (e entry, err error) {
	e.name = path
	if e.problem, err = readProblem(cmd, []string{path}); err != nil {
		return e, err
	}
	for _, name := range f.strategies {
		chosen, err := chooseStrategy("--strategies", name, e.problem, optionsOf(name, f.options), f.strategies...)
		if err != nil {
			return e, err
		}
		e.choices = append(e.choices, chosen)
	}
	return e, nil
}

// A tally is what the problems of a comparison have in common.
type tally struct {
	store  *storefile.Store
	spread *spread
	counts cache.Counts
	faults map[string]string
}

func (f *compareFlags) compare(ctx context.Context, entries []entry) (err error) {
	interrupted, ctx, release := onSignals(ctx)
	defer release()
	t := &tally{faults: map[string]string{}}
	if t.spread, err = f.spread(interrupted, &f.problemFlags); err != nil {
		return err
	}
	defer t.spread.close()
	if t.store, err = storefile.Open(f.store); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, t.store.Close()) }()
	var problems []*comparison.Problem
	for _, e := range entries {
		p, err := f.contest(ctx, interrupted, e, t)
		if p != nil {
			problems = append(problems, p)
		}
		if interrupted.Err() != nil && len(problems) > 0 {
			say("Interrupted: the report has the seeds that every strategy finished. The same command carries on.")
			break
		} else if err != nil {
			return e.problem.Locate(err)
		}
	}
	for _, p := range problems {
		p.Curves = slices.DeleteFunc(p.Curves, func(c search.Curve) bool {
			return t.faults[c.Strategy] != "" || !slices.Contains(f.strategies, c.Strategy)
		})
	}
	for _, name := range names(t.faults) {
		say("%s is left out: %s", name, t.faults[name])
	}
	if len(problems[0].Curves) == 0 {
		return errors.New("no strategy finished")
	}
	report := comparison.New(problems, f.budget)
	report.Counts, report.Faults = t.counts, t.faults
	write := report.WriteText
	if f.json {
		write = report.WriteJSON
	}
	return errors.Join(write(os.Stdout), writeFile(f.html, report.WriteHTML), writeFile(f.csv, report.WriteCSV))
}

// enter starts the strategies. A plugin that does not start is left out.
func (f *compareFlags) enter(ctx context.Context, e entry, t *tally) (contestants []search.NamedStrategy, stop func(), err error) {
	var stops []func()
	stop = func() {
		for _, stop := range stops {
			stop()
		}
	}
	for i, name := range f.strategies {
		if t.faults[name] != "" {
			continue
		}
		strategy, end, err := e.choices[i].start(ctx, f.patience, f.log())
		if _, mistaken := errors.AsType[*usage.Error](err); mistaken || ctx.Err() != nil && err != nil {
			return nil, stop, err
		} else if err != nil {
			t.faults[name] = err.Error()
			continue
		}
		contestants, stops = append(contestants, search.NamedStrategy{Name: name, Strategy: strategy}), append(stops, end)
	}
	if !slices.Contains(f.strategies, yardstick) {
		contestants = append(contestants, search.NamedStrategy{Name: yardstick, Strategy: random.Strategy{}})
	}
	return contestants, stop, nil
}

func (f *compareFlags) contest(ctx, interrupted context.Context, e entry, t *tally) (p *comparison.Problem, err error) {
	contestants, stop, err := f.enter(interrupted, e, t)
	defer stop()
	if err != nil {
		return nil, err
	}
	o, err := f.open(interrupted, e.problem)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, o.host.Close()) }()
	config := f.config(o, e.problem, t.store, interrupted)
	if config.Pool, err = t.spread.offer(interrupted, e.problem, o); err != nil {
		return nil, err
	}
	config.Label = search.Label{Problem: e.name, Strategy: strings.Join(f.strategies, ",")}
	// Starting an evaluator is no part of any trial's time.
	for _, worker := range config.Workers {
		if err := worker.(*host.Evaluator).Start(interrupted); err != nil {
			return nil, err
		}
	}
	progress := showComparison(os.Stderr, e.name, f.budget*f.seeds*len(contestants)*len(o.description.Targets), t.spread)
	config.Observe = progress.observe
	result, err := search.Compare(ctx, config, contestants, f.seeds)
	if progress.stop(); err != nil {
		return nil, err
	}
	t.counts.Add(result.Counts)
	for name, fault := range result.Faults {
		t.faults[name] = cmp.Or(t.faults[name], fault.Error())
	}
	p = &comparison.Problem{Name: e.name, Objective: e.problem.Objective, Curves: result.Curves, Optimum: math.Inf(1)}
	p.Random = slices.DeleteFunc(slices.Clone(result.Curves), func(c search.Curve) bool { return c.Strategy != yardstick })
	if len(p.Curves) == 0 {
		return nil, errors.New("interrupted before every strategy had finished a seed; the same command carries on")
	} else if !slices.ContainsFunc(p.Curves, func(c search.Curve) bool { return !math.IsInf(slices.Min(c.Costs), 1) }) {
		return nil, fmt.Errorf("%s: %w", e.name, noSuccess(result.Failures))
	}
	if o.description.Free && len(o.description.Targets) == 1 && len(o.description.Targets[0].Space.Rows) <= maxListed {
		config.Budget, config.Observe, config.Pool, config.Label = maxListed+1, nil, nil, search.Label{}
		whole, err := search.Compare(ctx, config, []search.NamedStrategy{{Strategy: exhaustive.Strategy{}}}, 1)
		if err != nil {
			return nil, err
		} else if len(whole.Curves) == 1 && len(whole.Curves[0].Costs) <= maxListed {
			p.Optimum = slices.Min(whole.Curves[0].Costs)
		}
	}
	return p, nil
}

// writeFile does nothing for an empty path.
func writeFile(path string, write func(io.Writer) error) error {
	if path == "" {
		return nil
	}
	var content bytes.Buffer
	if err := write(&content); err != nil {
		return err
	}
	if err := os.WriteFile(path, content.Bytes(), 0o666); err != nil {
		return err
	}
	say("Wrote %s.", path)
	return nil
}

// generalStrategies returns the names of those that suit any problem.
func generalStrategies() []string {
	var names []string
	for _, d := range strategies.All() {
		if !d.Specialized {
			names = append(names, d.Name)
		}
	}
	return names
}
