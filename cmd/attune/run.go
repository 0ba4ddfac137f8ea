package main

import (
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/attune/attune/core/usage"
	"github.com/attune/attune/evaluators"
	"github.com/attune/attune/internal/app"
	"github.com/attune/attune/strategies"
)

const defaultBudget = 1000

func runCommand() *cobra.Command {
	var o app.RunOptions
	console := newConsole()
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
			if err := checkLimits(cmd, &o); err != nil {
				return err
			}
			if !hasLimit(o) {
				o.Budget = defaultBudget
			}
			if err := o.Validate(); err != nil {
				return err
			}
			p, err := app.ReadProblem(splitAtDash(cmd, args))
			if err != nil {
				return err
			}
			o.Title = args[0]
			o.ExportCommand = exportCommandLine(cmd, args, o.Store)
			ctx, interruptCtx, release := catchSignals(cmd.Context())
			defer release()
			return app.Run(ctx, interruptCtx, *console, p, o)
		},
	}
	takeProblemArgs(cmd)
	addVerboseFlag(cmd, console)
	addSearchFlags(cmd, &o.SearchOptions)
	addRunFlags(cmd, &o, "1000, or no limit with --time or --total-budget")
	flags := cmd.Flags()
	flags.StringVar(&o.Start, "start", "", "also start from the winners in `FILE`, which export writes")
	flags.StringVar(&o.Out, "out", "", "also export the winners to `DIR`, and build them there")
	addPickFlag(cmd, &o.Pick)
	flags.StringVar(&o.HTML, "html", "", "also write a page to `FILE` that steps through the winners' phases")
	return cmd
}

// addRunFlags adds those for the strategy and its limits.
func addRunFlags(cmd *cobra.Command, o *app.RunOptions, defaultBudget string) {
	flags := cmd.Flags()
	flags.StringVar(&o.Strategy, "strategy", app.DefaultStrategy,
		"search with the strategy `NAME`: "+strings.Join(strategies.Names(), ", ")+", or the path of a plugin")
	flags.StringArrayVar(&o.StrategyOptions, "option", nil, "set an option of the strategy, as `KEY=VALUE`")
	flags.IntVar(&o.Budget, "budget", 0, "try `N` distinct points for each target (default "+defaultBudget+")")
	flags.DurationVar(&o.Time, "time", 0, "share this `DURATION`, such as 10m, among the targets, where it earns most")
	flags.IntVar(&o.TotalBudget, "total-budget", 0, "share `N` trials among the targets, where they earn most")
	completeFlag(cmd, "strategy", strategies.Names())
}

// checkLimits refuses a limit that leaves no trial.
func checkLimits(cmd *cobra.Command, o *app.RunOptions) error {
	given := cmd.Flags().Changed
	switch {
	case given("budget") && o.Budget < 1:
		return usage.Errorf("--budget must be at least 1")
	case given("time") && o.Time <= 0:
		return usage.Errorf("--time must be more than 0, such as 90s or 10m")
	case given("total-budget") && o.TotalBudget < 1:
		return usage.Errorf("--total-budget must be at least 1")
	}
	return nil
}

func hasLimit(o app.RunOptions) bool { return o.Budget > 0 || o.Time > 0 || o.TotalBudget > 0 }

// exportCommandLine returns the one that exports this run's winners.
func exportCommandLine(cmd *cobra.Command, args []string, storePath string) []string {
	files, flags := splitAtDash(cmd, args)
	line := slices.Concat([]string{"attune", "export"}, files, []string{"--out", "out"})
	if cmd.Flags().Changed("store") {
		line = append(line, "--store", storePath)
	}
	if len(flags) > 0 {
		line = slices.Concat(line, []string{"--"}, flags)
	}
	return line
}
