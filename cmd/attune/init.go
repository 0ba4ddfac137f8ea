package main

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/attune/attune/evaluators"
	"github.com/attune/attune/internal/app"
)

func initCommand() *cobra.Command {
	kinds := app.TemplateNames()
	width := 0
	for _, kind := range kinds {
		width = max(width, len(kind))
	}
	long := "Write a problem.toml to start from, in the current folder. No file is ever replaced.\n"
	for _, t := range evaluators.Templates() {
		long += fmt.Sprintf("\n  %-*s  %s", width, t.Name, t.Doc)
	}
	return &cobra.Command{
		Use:       "init [" + strings.Join(kinds, "|") + "]",
		Short:     "Write a problem.toml to start from",
		Long:      long,
		ValidArgs: kinds,
		Args:      cobra.MaximumNArgs(1),
		RunE:      func(cmd *cobra.Command, _ []string) error { return app.Init(*newConsole(), cmd.Flags().Arg(0)) },
	}
}
