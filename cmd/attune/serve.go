package main

import (
	"github.com/spf13/cobra"

	"github.com/attune/attune/evaluators"
	"github.com/attune/attune/plugins"
)

// serveCommand is how attune starts itself as a built-in evaluator.
func serveCommand() *cobra.Command {
	return &cobra.Command{
		Use:       "serve EVALUATOR",
		Hidden:    true,
		ValidArgs: evaluators.Names(),
		Args:      cobra.MatchAll(cobra.ExactArgs(1), cobra.OnlyValidArgs),
		Run: func(_ *cobra.Command, args []string) {
			definition, _ := evaluators.Lookup(args[0])
			open := definition.Open
			if !definition.SeveralTargets {
				open = plugins.EachTarget(open)
			}
			plugins.ServeEvaluator(open)
		},
	}
}
