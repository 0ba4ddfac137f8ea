// Attune searches for the best order of compiler passes, and the best values of
// parameters.
//
// This package has the flags, the help, the signals and the exit statuses. Each command
// calls a function of package app, which does the work.
package main

import (
	"context"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/attune/attune/core/usage"
	"github.com/attune/attune/evaluators"
	_ "github.com/attune/attune/internal/builtin"
	"github.com/attune/attune/internal/version"
)

// The exit statuses, beside 0 for a result.
const (
	exitNoResult = 1
	exitUsage    = 2
)

func main() { os.Exit(execute()) }

func execute() int {
	root := rootCommand()
	// cobra reports a fault in the command line before it calls this.
	isParsed := false
	root.PersistentPreRunE = func(cmd *cobra.Command, _ []string) error {
		err := cmd.ValidateRequiredFlags()
		isParsed = err == nil
		return err
	}
	cmd, err := root.ExecuteContextC(context.Background())
	if err == nil {
		return 0
	}
	fmt.Fprintln(os.Stderr, "attune:", err)
	if !isParsed {
		fmt.Fprintf(os.Stderr, "See '%s --help'.\n", cmd.CommandPath())
		return exitUsage
	}
	if usage.Is(err) {
		return exitUsage
	}
	return exitNoResult
}

func rootCommand() *cobra.Command {
	cobra.EnableCommandSorting = false
	root := &cobra.Command{
		Use:           "attune",
		Short:         "Search for the best order of compiler passes, and the best values of parameters",
		SilenceErrors: true,
		SilenceUsage:  true,
		Version:       version.String(),
	}
	addCommands(root, evaluators.TuneGroup,
		shrinkCommand(), statusCommand(), updateCommand(), initCommand(), runCommand(),
		compareCommand(), workerCommand(), exportCommand())
	addCommands(root, "Look at a problem:",
		spaceCommand(), explainCommand(), viewCommand(), strategiesCommand(), evaluatorsCommand(), checkCommand())
	addCommands(root, "Look after a store:",
		runsCommand(), showCommand(), trialsCommand(), reportCommand(), trimCommand())
	for _, d := range evaluators.All() {
		if d.Commands == nil {
			continue
		}
		for _, cmd := range d.Commands() {
			addCommands(root, cmd.GroupID, cmd)
		}
	}
	root.AddCommand(doctorCommand(), versionCommand(), serveCommand(), askCommand())
	addCompletionCommand(root)
	return root
}

// addCommands lists them under a heading of the help, unless that is empty.
func addCommands(root *cobra.Command, heading string, commands ...*cobra.Command) {
	if heading != "" && !root.ContainsGroup(heading) {
		root.AddGroup(&cobra.Group{ID: heading, Title: heading})
	}
	for _, cmd := range commands {
		cmd.GroupID = heading
		root.AddCommand(cmd)
	}
}
