package main

import (
	"github.com/spf13/cobra"

	"github.com/attune/attune/evaluators"
	"github.com/attune/attune/internal/app"
)

// serveCommand is how attune starts itself as a built-in evaluator.
func serveCommand() *cobra.Command {
	return &cobra.Command{
		Use:       app.ServeCommand + " EVALUATOR",
		Hidden:    true,
		ValidArgs: evaluators.Names(),
		Args:      cobra.MatchAll(cobra.ExactArgs(1), cobra.OnlyValidArgs),
		Run:       func(_ *cobra.Command, args []string) { app.ServeEvaluator(args[0]) },
	}
}
