package cc

import (
	"fmt"
	"os"
	"runtime/debug"

	"github.com/spf13/cobra"

	"github.com/attune/attune/evaluators"
)

// Command returns the subcommand 'attune cc'.
func Command() *cobra.Command {
	return &cobra.Command{
		Use:   "cc [--winners FILE] [--use-shared] [COMPILER] ARGUMENT...",
		Short: "Stand in for the compiler, and build with the winners",
		Long: `Stand in for the compiler, and compile and link with the winners.

The winners are those of $ATTUNE_WINNERS, of --winners, or of the nearest
attune-winners.toml in or above the source's folder. A file that has none is built
as the command says, or with --use-shared by the sequence that mlga found for all
files. One that has been edited keeps the winners of its other functions.`,
		Example: `  make CC="attune cc"
  cmake -B build -DCMAKE_C_COMPILER_LAUNCHER="attune;cc"`,
		GroupID:               evaluators.TuneGroup,
		DisableFlagParsing:    true,
		DisableFlagsInUseLine: true,
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) == 0 || len(args) == 1 && (args[0] == "--help" || args[0] == "-h") {
				return cmd.Help()
			}
			// Most commands end before a collection would pay.
			debug.SetGCPercent(1000)
			status, err := run(cmd.Context(), args)
			if err != nil {
				fmt.Fprintln(os.Stderr, "attune cc:", err)
			}
			os.Exit(status)
			return nil
		},
	}
}
