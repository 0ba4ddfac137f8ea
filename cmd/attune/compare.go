package main

import (
	"strings"

	"github.com/spf13/cobra"

	"github.com/attune/attune/internal/app"
	"github.com/attune/attune/strategies"
)

func compareCommand() *cobra.Command {
	var o app.CompareOptions
	console := newConsole()
	cmd := &cobra.Command{
		Use:   "compare PROBLEM.toml...",
		Short: "Rank strategies on equal budgets, over many seeds",
		Example: `  attune compare problem.toml --html report.html
  attune compare a.toml b.toml --strategies auto,tpe,ga,ga:population=8 --seeds 30 --budget 200`,
		Args: cobra.MinimumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			for i, name := range o.Strategies {
				o.Strategies[i] = strings.TrimSpace(name)
			}
			if err := o.Validate(args); err != nil {
				return err
			}
			var problems []app.NamedProblem
			for _, path := range args {
				p, err := app.ReadProblem([]string{path}, nil)
				if err != nil {
					return err
				}
				problems = append(problems, app.NamedProblem{Name: path, Problem: p})
			}
			ctx, interruptCtx, release := catchSignals(cmd.Context())
			defer release()
			return app.Compare(ctx, interruptCtx, *console, problems, o)
		},
	}
	addVerboseFlag(cmd, console)
	addSearchFlags(cmd, &o.SearchOptions)
	flags := cmd.Flags()
	flags.StringSliceVar(&o.Strategies, "strategies", app.GeneralStrategies(),
		"compare these `NAMES`, or paths of plugins; NAME:KEY=VALUE sets an option of one")
	flags.StringArrayVar(&o.StrategyOptions, "option", nil, "set an option, as `STRATEGY.KEY=VALUE`")
	flags.IntVar(&o.Seeds, "seeds", 20, "run each strategy with `N` seeds, from --seed on")
	flags.IntVar(&o.Budget, "budget", 100, "give each run `N` distinct points for each target")
	flags.StringVar(&o.HTML, "html", "", "also write a page with the curves to `FILE`")
	flags.StringVar(&o.CSV, "csv", "", "also write every trial of every run to `FILE`")
	completeFlag(cmd, "strategies", strategies.Names())
	return cmd
}
