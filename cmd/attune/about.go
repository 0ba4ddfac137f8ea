package main

import (
	"fmt"
	"io"
	"os"
	"runtime"

	"github.com/spf13/cobra"

	"github.com/attune/attune/internal/app"
	"github.com/attune/attune/internal/report"
	"github.com/attune/attune/internal/version"
)

// This file has the commands that describe attune itself.

func strategiesCommand() *cobra.Command {
	return listCommand("strategies", "List the strategies and their options", report.WriteStrategies)
}

func evaluatorsCommand() *cobra.Command {
	return listCommand("evaluators", "List the evaluators and their keys", report.WriteEvaluators)
}

func listCommand(name, short string, write func(out io.Writer, asJSON bool) error) *cobra.Command {
	cmd := &cobra.Command{Use: name, Short: short, Args: cobra.NoArgs}
	asJSON := cmd.Flags().Bool("json", false, "print the list as JSON")
	cmd.RunE = func(*cobra.Command, []string) error { return write(os.Stdout, *asJSON) }
	return cmd
}

func doctorCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "doctor",
		Short: "Try each use on this machine, and say what to install for those that fail",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			_, interruptCtx, release := catchSignals(cmd.Context())
			defer release()
			return app.Doctor(interruptCtx, *newConsole())
		},
	}
}

func versionCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "version",
		Short: "Print the version",
		Args:  cobra.NoArgs,
		Run: func(*cobra.Command, []string) {
			fmt.Printf("attune %s, %s, %s/%s\n", version.Exact(), runtime.Version(), runtime.GOOS, runtime.GOARCH)
		},
	}
}
