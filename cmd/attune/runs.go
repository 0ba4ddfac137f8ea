package main

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/attune/attune/internal/app"
)

// This file has the commands that look after a store.

func runsCommand() *cobra.Command {
	var storePath string
	cmd := &cobra.Command{Use: "runs", Short: "List the runs in a store", Args: cobra.NoArgs}
	addStoreFlag(cmd, &storePath)
	asJSON := cmd.Flags().Bool("json", false, "print the list as JSON")
	cmd.RunE = func(*cobra.Command, []string) error { return app.ListRuns(*newConsole(), storePath, *asJSON) }
	return cmd
}

// oneRunCommand completes a command that works on the run that is named, or on the last.
func oneRunCommand(cmd *cobra.Command, do func(app.Console, app.RunRef) error) *cobra.Command {
	var ref app.RunRef
	addStoreFlag(cmd, &ref.Store)
	cmd.Args = cobra.MaximumNArgs(1)
	cmd.RunE = func(_ *cobra.Command, args []string) error {
		if len(args) > 0 {
			ref.Number = &args[0]
		}
		return do(*newConsole(), ref)
	}
	return cmd
}

func showCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "show [RUN]", Short: "Print the result of a run or a comparison again; by default the last"}
	asJSON := cmd.Flags().Bool("json", false, "print the result as JSON")
	return oneRunCommand(cmd, func(console app.Console, ref app.RunRef) error {
		return app.ShowRun(console, ref, *asJSON)
	})
}

func trialsCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "trials [RUN]",
		Short:   "Print the trials of a run as CSV, or as T4",
		Example: "  attune trials > trials.csv\n  attune trials --t4 > results.json",
	}
	asT4 := cmd.Flags().Bool("t4", false, "print them as T4, the Auto-Tuning Association's JSON for results")
	return oneRunCommand(cmd, func(console app.Console, ref app.RunRef) error {
		return app.WriteTrials(console, ref, *asT4)
	})
}

func reportCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "report [RUN]",
		Short: "Write a page of what a run found, or the page, figures and tables of a comparison",
	}
	var files app.ComparisonFiles
	cmd.Flags().StringVar(&files.HTML, "html", "run.html", "write the page to this `FILE`")
	addComparisonFileFlags(cmd, &files)
	return oneRunCommand(cmd, func(console app.Console, ref app.RunRef) error {
		if !cmd.Flags().Changed("html") && files.CSV+files.Out != "" {
			files.HTML = ""
		}
		return app.WriteReport(console, ref, files)
	})
}

func trimCommand() *cobra.Command {
	var o app.TrimOptions
	cmd := &cobra.Command{
		Use:   "trim [RUN...]",
		Short: "Remove runs from a store, and shrink it",
		Long: `Remove runs from a store, and shrink it.

Cached trials go with the last run that used them. The winners stay, for export.`,
		Example: "  attune trim --keep 3\n  attune trim 4 7",
		Args: func(cmd *cobra.Command, args []string) error {
			if cmd.Flags().Changed("keep") == (len(args) > 0) || o.Keep < 0 {
				return errors.New("name the runs to remove, or else give --keep with how many are to stay")
			}
			return nil
		},
		RunE: func(_ *cobra.Command, args []string) error {
			o.Runs = args
			return app.Trim(*newConsole(), o)
		},
	}
	addStoreFlag(cmd, &o.Store)
	cmd.Flags().IntVar(&o.Keep, "keep", 0, "remove all but the last `N` runs")
	cmd.Flags().BoolVar(&o.DryRun, "dry-run", false, "only name the runs that would go")
	return cmd
}
