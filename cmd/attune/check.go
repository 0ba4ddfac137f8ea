package main

import (
	"github.com/spf13/cobra"

	"github.com/attune/attune/internal/app"
)

func checkCommand() *cobra.Command {
	var o app.CheckOptions
	console := newConsole()
	cmd := &cobra.Command{
		Use:   "check (STRATEGY | PROBLEM.toml)",
		Short: "Check a strategy plugin, or the evaluator of a problem",
		Args:  cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			_, interruptCtx, release := catchSignals(cmd.Context())
			defer release()
			return app.Check(interruptCtx, *console, args[0], o)
		},
	}
	addStrategyTimeoutFlag(cmd, &o.StrategyTimeout)
	cmd.Flags().StringArrayVar(&o.StrategyOptions, "option", nil, "set an option of the strategy, as `KEY=VALUE`")
	cmd.Flags().BoolVarP(&console.Verbose, "verbose", "v", false, "show the plugin's log")
	return cmd
}
