package main

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/attune/attune/core/problem"
	"github.com/attune/attune/internal/app"
)

func spaceCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "space " + problemUsage,
		Short: "Count the points, and show what each level and constraint removes",
	}
	ignoreStoreFlag(cmd)
	asJSON := cmd.Flags().Bool("json", false, "print the counts as JSON")
	return problemCommand(cmd, func(ctx context.Context, console app.Console, p *problem.Problem) error {
		return app.CountSpaces(ctx, console, p, *asJSON)
	})
}

func explainCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "explain " + problemUsage,
		Short: "Show a loop nest's variants, their constraints, and why others were rejected",
	}
	ignoreStoreFlag(cmd)
	return problemCommand(cmd, app.Explain)
}

// ignoreStoreFlag lets a script give the same --store to every command that takes a problem.
func ignoreStoreFlag(cmd *cobra.Command) {
	addStoreFlag(cmd, new(string))
	cobra.CheckErr(cmd.Flags().MarkHidden("store"))
}
