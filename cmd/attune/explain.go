package main

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"
)

func explainCommand() *cobra.Command {
	var f problemFlags
	cmd := &cobra.Command{
		Use:   "explain " + problemUsage,
		Short: "Show a loop nest's variants, their constraints, and why others were rejected",
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			problem, err := readProblem(cmd, args)
			if err != nil {
				return err
			}
			return f.withProblem(cmd.Context(), problem, func(_ context.Context, o *opened) error {
				if o.description.Explanation == "" {
					return fmt.Errorf("the evaluator %s has no model to explain; 'attune space' shows its space", problem.Use)
				}
				_, err := fmt.Print(o.description.Explanation)
				return err
			})
		},
	}
	f.register(cmd)
	cobra.CheckErr(cmd.Flags().MarkHidden("store"))
	return cmd
}
