package main

import (
	"github.com/spf13/cobra"

	"github.com/attune/attune/core/problem"
	"github.com/attune/attune/internal/app"
)

// askCommand is what the Python library's Tuner talks to.
func askCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "ask PROBLEM.toml", Hidden: true, Args: cobra.ExactArgs(1)}
	strategy := cmd.Flags().String("strategy", app.DefaultStrategy, "search with the strategy `NAME`")
	seed := cmd.Flags().Int64("seed", 1, "start the strategy's chance from `N`")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		p, err := problem.Read(args[0])
		if err != nil {
			return err
		}
		return app.AskAndTell(cmd.InOrStdin(), cmd.OutOrStdout(), p, *strategy, *seed)
	}
	return cmd
}
