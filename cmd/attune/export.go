package main

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/attune/attune/core/problem"
	"github.com/attune/attune/internal/app"
)

func exportCommand() *cobra.Command {
	var storePath, dir, bound string
	cmd := &cobra.Command{
		Use:   "export " + problemUsage + " --out DIR",
		Short: "Write the last run's winners: a file to keep, and a Makefile that builds them",
	}
	addStoreFlag(cmd, &storePath)
	cmd.Flags().StringVar(&dir, "out", "", "write into `DIR`")
	addPickFlag(cmd, &bound)
	cobra.CheckErr(cmd.MarkFlagRequired("out"))
	return problemCommand(cmd, func(ctx context.Context, console app.Console, p *problem.Problem) error {
		return app.Export(ctx, console, p, storePath, dir, bound)
	})
}

func addPickFlag(cmd *cobra.Command, bound *string) {
	cmd.Flags().StringVar(bound, "pick", "",
		"from a front, export the best point that meets this `BOUND`, such as 'size <= 65536'")
}
