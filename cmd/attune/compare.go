package main

import (
	"errors"
	"strings"

	"github.com/spf13/cobra"

	"github.com/attune/attune/internal/app"
	"github.com/attune/attune/strategies"
)

func compareCommand() *cobra.Command {
	var o app.CompareOptions
	console := newConsole()
	cmd := &cobra.Command{
		Use:   "compare (PROBLEM.toml | MEASUREMENTS.json)...",
		Short: "Rank strategies on equal budgets, over many seeds",
		Long: `Rank strategies on equal budgets, over many seeds.

Measurements are a Kernel Tuner cache or T4 results, which may be gzipped. The same
command with more strategies or seeds makes only the runs that the store lacks.`,
		Example: `  attune compare problem.toml --html report.html
  attune compare a.toml b.toml --strategies auto,tpe,ga,ga:population=8 --seeds 30 --budget 200
  attune compare cache.json.gz --cutoff 0.95 --out figures`,
		Args: func(cmd *cobra.Command, args []string) error {
			if files, _ := splitAtDash(cmd, args); len(files) == 0 {
				return errors.New("name one problem or more")
			}
			return nil
		},
		RunE: func(cmd *cobra.Command, args []string) error {
			for i, name := range o.Strategies {
				o.Strategies[i] = strings.TrimSpace(name)
			}
			if !cmd.Flags().Changed("budget") && (o.Time != 0 || o.Cutoff.End != 0) {
				o.Budget = 0
			}
			files, words := splitAtDash(cmd, args)
			if err := o.Validate(files); err != nil {
				return err
			}
			var problems []app.NamedProblem
			for _, path := range files {
				p, err := app.ReadProblem([]string{path}, words)
				if err != nil {
					return err
				}
				problems = append(problems, app.NamedProblem{Name: path, Problem: p})
			}
			if !cmd.Flags().Changed("strategies") {
				o.Strategies = app.UsualStrategies(problems)
			}
			ctx, interruptCtx, release := catchSignals(cmd.Context())
			defer release()
			return app.Compare(ctx, interruptCtx, *console, problems, o)
		},
	}
	addVerboseFlag(cmd, console)
	addSearchFlags(cmd, &o.SearchOptions)
	addCompareFlags(cmd, &o)
	return cmd
}

func addCompareFlags(cmd *cobra.Command, o *app.CompareOptions) {
	flags := cmd.Flags()
	flags.StringSliceVar(&o.Strategies, "strategies", app.UsualStrategies(nil),
		"compare these `NAMES`, or paths of plugins; NAME:KEY=VALUE sets an option of one")
	flags.StringArrayVar(&o.StrategyOptions, "option", nil, "set an option, as `STRATEGY.KEY=VALUE`")
	flags.IntVar(&o.Seeds, "seeds", 20, "run each strategy with `N` seeds, from --seed on")
	flags.IntVar(&o.Budget, "budget", 100, "give each run `N` distinct points for each target")
	flags.DurationVar(&o.Time, "time", 0, "give each run this `DURATION` instead; a table replays its recorded times")
	flags.Float64Var(&o.Cutoff.End, "cutoff", 0,
		"take the budget and a score from the Auto-Tuning Association's methodology, at this `SHARE`, such as 0.95")
	flags.Float64Var(&o.Cutoff.Start, "cutoff-start", 0.01, "begin that score at this `SHARE`")
	flags.BoolVar(&o.FinalOnly, "final", false, "score only the end of each run")
	flags.BoolVar(&o.Means, "means", false, "give strategies a table's means, and not one of its repeats")
	flags.IntVar(&o.RandomRuns, "random-runs", 30,
		"where there is no table, learn what random search finds from `N` budgets of random points")
	flags.StringVar(&o.Files.HTML, "html", "", "also write a page with the curves to `FILE`")
	addComparisonFileFlags(cmd, &o.Files)
	completeFlag(cmd, "strategies", strategies.Names())
}

func addComparisonFileFlags(cmd *cobra.Command, files *app.ComparisonFiles) {
	cmd.Flags().StringVar(&files.CSV, "csv", "", "write every trial of a comparison to `FILE`")
	cmd.Flags().StringVar(&files.Out, "out", "", "write a comparison's figures and tables to `DIR`")
}
