// Attune searches for the best order of compiler passes, and the best values of
// parameters.
package main

import (
	"context"
	"errors"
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
	exitMistake  = 2
)

func main() { os.Exit(execute()) }

func execute() int {
	started := false
	cobra.EnableCommandSorting = false
	root := &cobra.Command{
		Use:           "attune",
		Short:         "Search for the best order of compiler passes, and the best values of parameters",
		SilenceErrors: true,
		SilenceUsage:  true,
		Version:       version.String(),
		PersistentPreRunE: func(cmd *cobra.Command, _ []string) error {
			err := cmd.ValidateRequiredFlags()
			started = err == nil
			return err
		},
	}
	for _, group := range []struct {
		title    string
		commands []*cobra.Command
	}{
		{evaluators.TuneGroup, []*cobra.Command{initCommand(), runCommand(), compareCommand(), workerCommand(), exportCommand()}},
		{"Look at a problem:", []*cobra.Command{spaceCommand(), explainCommand(), viewCommand(), strategiesCommand(), evaluatorsCommand(), checkCommand()}},
		{"Look after a store:", []*cobra.Command{runsCommand(), showCommand(), trialsCommand(), reportCommand(), trimCommand()}},
	} {
		root.AddGroup(&cobra.Group{ID: group.title, Title: group.title})
		for _, cmd := range group.commands {
			cmd.GroupID = group.title
			root.AddCommand(complete(cmd))
		}
	}
	addEvaluatorCommands(root)
	root.AddCommand(doctorCommand(), versionCommand(), serveCommand())
	root.InitDefaultCompletionCmd()
	if completion, _, err := root.Find([]string{"completion"}); err == nil {
		// Without this, cobra takes an unknown shell for a wish for help.
		completion.RunE = func(*cobra.Command, []string) error {
			return usage.Errorf("name a shell: bash, zsh, fish or powershell")
		}
	}
	cmd, err := root.ExecuteContextC(context.Background())
	if err == nil {
		return 0
	}
	fmt.Fprintln(os.Stderr, "attune:", err)
	if !started {
		fmt.Fprintf(os.Stderr, "See '%s --help'.\n", cmd.CommandPath())
		return exitMistake
	}
	if _, ok := errors.AsType[*usage.Error](err); ok {
		return exitMistake
	}
	return exitNoResult
}

// addEvaluatorCommands adds the subcommands that evaluators bring, and any new groups for them.
func addEvaluatorCommands(root *cobra.Command) {
	for _, d := range evaluators.All() {
		if d.Commands == nil {
			continue
		}
		for _, cmd := range d.Commands() {
			if cmd.GroupID != "" && !root.ContainsGroup(cmd.GroupID) {
				root.AddGroup(&cobra.Group{ID: cmd.GroupID, Title: cmd.GroupID})
			}
			root.AddCommand(cmd)
		}
	}
}
