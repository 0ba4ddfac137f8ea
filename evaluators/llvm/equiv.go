package llvm

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/spf13/cobra"

	"github.com/attune/attune/core/usage"
	"github.com/attune/attune/evaluators"
	"github.com/attune/attune/evaluators/llvm/internal/capi"
	"github.com/attune/attune/evaluators/llvm/internal/toolchain"
	"github.com/attune/attune/evaluators/llvm/internal/verify"
)

// equivCommand returns the subcommand 'attune equiv'.
func equivCommand() *cobra.Command {
	var function string
	cmd := &cobra.Command{
		Use:   "equiv BEFORE.ll AFTER.ll",
		Short: "Run the built-in check on two files of LLVM's IR",
		Long: `Run the built-in check on two files of LLVM's IR, as text or bitcode.

It runs both from their entry points on generated inputs, and exits with 1 if
AFTER does something that BEFORE does not allow. With --function it runs that
function alone, which reaches more of it, but suits only passes on one function.`,
		GroupID: evaluators.TuneGroup,
		Args:    cobra.ExactArgs(2),
		RunE: func(cmd *cobra.Command, args []string) error {
			return compareFiles(cmd.Context(), cmd.OutOrStdout(), args, function)
		},
	}
	cmd.Flags().StringVar(&function, "function", "", "run only the function of this `NAME`, with its callees answered from outside")
	return cmd
}

func compareFiles(ctx context.Context, out io.Writer, paths []string, function string) error {
	tools, err := toolchain.Find(ctx, os.Getenv("ATTUNE_LLVM"))
	if err != nil {
		return err
	}
	library, err := capi.Load(tools.Library)
	if err != nil {
		return err
	}
	texts := make([]string, len(paths))
	for i, path := range paths {
		texts[i], err = verify.Text(library, path)
		if err != nil {
			return usage.Errorf("LLVM %d cannot read %s: %v", tools.Major, path, err)
		}
	}
	result, err := verify.Compare(texts[0], texts[1], function)
	switch d := result.Difference; {
	case err != nil:
		return usage.Errorf("%v", err)
	case result.NotRun != "":
		return usage.Errorf("no difference was found, but not all could be checked: %s", result.NotRun)
	case d == nil:
		_, err := fmt.Fprintln(out, "No input that was tried shows a difference. That is no proof.")
		return err
	default:
		fmt.Fprintf(out, "%s differs: %s.\n", d.Function, d.What)
		for _, line := range d.Input {
			fmt.Fprintln(out, " ", line)
		}
		return errors.New("the two differ")
	}
}
