package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"al.essio.dev/pkg/shellescape"
	"github.com/spf13/cobra"

	"github.com/attune/attune/core"
	problemfile "github.com/attune/attune/core/problem"
	"github.com/attune/attune/core/search"
	storefile "github.com/attune/attune/core/store"
	"github.com/attune/attune/core/usage"
	"github.com/attune/attune/evaluators"
	"github.com/attune/attune/internal/host"
	"github.com/attune/attune/internal/report/cell"
	"github.com/attune/attune/strategies"
)

const defaultBudget = 1000

type runFlags struct {
	problemFlags
	searchFlags
	strategy         string
	time             time.Duration
	total            int
	out, start, html string
}

func runCommand() *cobra.Command {
	var f runFlags
	cmd := &cobra.Command{
		Use:   "run " + problemUsage,
		Short: "Search for the best way to build each target",
		Long: `Search for the best way to build each target.

Ctrl-C ends the search and reports the best so far. The same command again
replays the search from the store and carries on.

A problem file uses a plugin, or one of these, whose keys 'attune evaluators' lists:
` + strings.Join(evaluators.Names(), ", ") + ".",
		Example: `  attune run inflate.c deflate.c --time 5m --out small -- -DNDEBUG
  attune run problem.toml --strategy ga --budget 2000`,
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := f.check(cmd); err != nil {
				return err
			}
			problem, err := readProblem(cmd, args)
			if err != nil {
				return err
			}
			return problem.Locate(f.run(cmd.Context(), problem, args[0], f.exportHint(cmd, args)))
		},
	}
	f.problemFlags.register(cmd)
	f.searchFlags.register(cmd)
	flags := cmd.Flags()
	flags.StringVar(&f.strategy, "strategy", "auto", "search with the strategy `NAME`: "+strings.Join(strategies.Names(), ", ")+", or the path of a plugin")
	flags.StringArrayVar(&f.options, "option", nil, "set an option of the strategy, as `KEY=VALUE`")
	flags.IntVar(&f.budget, "budget", 0, "try `N` distinct points for each target (default 1000, or no limit with --time or --total-budget)")
	flags.DurationVar(&f.time, "time", 0, "share this `DURATION`, such as 10m, among the targets, where it earns most")
	flags.IntVar(&f.total, "total-budget", 0, "share `N` trials among the targets, where they earn most")
	flags.StringVar(&f.start, "start", "", "also start from the winners in `FILE`, which export writes")
	flags.StringVar(&f.out, "out", "", "also export the winners to `DIR`, and build them there")
	flags.StringVar(&f.html, "html", "", "also write a page to `FILE` that steps through the winners' phases")
	return cmd
}

func (f *runFlags) check(cmd *cobra.Command) error {
	given := cmd.Flags().Changed
	switch {
	case given("budget") && f.budget < 1:
		return usage.Errorf("--budget must be at least 1")
	case given("time") && f.time <= 0:
		return usage.Errorf("--time must be more than 0, such as 90s or 10m")
	case given("total-budget") && f.total < 1:
		return usage.Errorf("--total-budget must be at least 1")
	case !given("budget") && !given("time") && !given("total-budget"):
		f.budget = defaultBudget
	}
	return f.searchFlags.check()
}

// exportHint returns the command that exports this run's winners.
func (f *runFlags) exportHint(cmd *cobra.Command, args []string) []string {
	files, cflags := splitAtDash(cmd, args)
	hint := append(append([]string{"attune", "export"}, files...), "--out", "out")
	if cmd.Flags().Changed("store") {
		hint = append(hint, "--store", f.store)
	}
	if len(cflags) > 0 {
		hint = append(append(hint, "--"), cflags...)
	}
	return hint
}

func (f *runFlags) run(ctx context.Context, problem *problemfile.Problem, title string, exportHint []string) (err error) {
	start := time.Now()
	chosen, err := chooseStrategy("--strategy", f.strategy, problem, f.options)
	if err != nil {
		return err
	}
	interrupted, ctx, release := onSignals(ctx)
	defer release()
	strategy, stop, err := chosen.start(interrupted, f.patience, f.log())
	if err != nil {
		return err
	}
	defer stop()
	spread, err := f.spread(interrupted, &f.problemFlags)
	if err != nil {
		return err
	}
	defer spread.close()
	o, err := f.open(interrupted, problem)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, o.host.Close()) }()
	if f.out != "" {
		if err := checkOut(interrupted, o, f.out); err != nil {
			return err
		}
	}
	if f.html != "" {
		if err := checkPage(interrupted, o, f.html); err != nil {
			return err
		}
	}
	if f.start != "" {
		if err := addStarts(o.description.Targets, problem, f.start); err != nil {
			return err
		}
	}
	pool, err := spread.offer(interrupted, problem, o)
	if err != nil {
		return err
	}
	store, err := storefile.Open(f.store)
	if err != nil {
		return err
	}
	config := f.config(o, problem, store, interrupted)
	config.Pool, config.Label = pool, search.Label{Problem: title, Strategy: chosen.label}
	config.Strategy, config.Time, config.TotalBudget = strategy, f.time, f.total
	config.Reproducers = strings.TrimSuffix(f.store, filepath.Ext(f.store)) + "-failures"
	progress := showRun(os.Stderr, config, spread)
	config.Observe = progress.observe
	result, err := core.Tune(ctx, config)
	progress.stop()
	if closed := store.Close(); err != nil || closed != nil {
		if _, faulty := errors.AsType[*host.Fault](err); faulty && closed == nil && !f.noCache {
			err = fmt.Errorf("%w\nThe trials so far are in %s.", err, f.store) //nolint:staticcheck // It is the last line that the user reads.
		}
		return cmp.Or(err, closed)
	}

	r := report{Result: result, objective: problem.Objective, tools: o.description.Tools, strategy: chosen.label, seed: f.seed, took: time.Since(start)}
	if f.json {
		err = r.writeJSON(os.Stdout)
	} else {
		err = r.writeSummary(os.Stdout)
	}
	if err := cmp.Or(err, r.noResult()); err != nil {
		return err
	}
	for _, t := range result.Targets {
		if t.Unsteady {
			say("The winner of %s gave another objective when it ran again. "+
				"If that is a time, list its metric in the evaluator's timed: it is then measured alone, until steady.", t.Name)
		}
		if t.Unsteady && f.spreads() {
			say("If the workers lack a file that it reads, list that file in inputs.")
		}
		if t.Displaced != nil {
			say("An earlier run reached %s on %s. Export gives the last run's winner; repeat that run to have its own back.", cell.Number(t.Displaced.Objective), t.Name)
		}
	}
	if f.html != "" {
		points := map[string]*core.Point{}
		for _, t := range result.Targets {
			points[t.Name] = cmp.Or(t.Best, &core.Score{}).Point
		}
		if err := writePage(ctx, subjectOf(o, filepath.Base(title), points), f.html); err != nil {
			return err
		}
	}
	if f.out != "" {
		return exportAndBuild(ctx, o, result, f.out)
	}
	if slices.ContainsFunc(result.Targets, func(t core.TargetResult) bool { return t.Exported }) {
		say("To export these: %s", shellescape.QuoteCommand(exportHint))
	}
	return nil
}
