package main

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/attune/attune/core/problem"
	"github.com/attune/attune/internal/app"
)

const problemUsage = "(PROBLEM.toml | MEASUREMENTS.json | compile_commands.json | FILE.c... [-- CFLAG...])"

// takeProblemArgs makes a command's arguments a problem, as problemUsage shows them.
func takeProblemArgs(cmd *cobra.Command) {
	cmd.Args = func(cmd *cobra.Command, args []string) error {
		if files, _ := splitAtDash(cmd, args); len(files) == 0 {
			return errors.New("name a problem file, or C files")
		}
		return nil
	}
	adviseDash(cmd, "flags for the compiler go after --")
}

// adviseDash adds some advice to the error for a flag that a command does not know.
func adviseDash(cmd *cobra.Command, advice string) {
	cmd.SetFlagErrorFunc(func(_ *cobra.Command, err error) error {
		if _, unknown := errors.AsType[*pflag.NotExistError](err); unknown {
			return fmt.Errorf("%w; %s", err, advice)
		}
		return err
	})
}

func splitAtDash(cmd *cobra.Command, args []string) (files, flags []string) {
	if dash := cmd.ArgsLenAtDash(); dash >= 0 {
		return args[:dash], args[dash:]
	}
	return args, nil
}

// problemCommand completes a command that works on one problem until it is done, or until Ctrl-C.
func problemCommand(cmd *cobra.Command, do func(context.Context, app.Console, *problem.Problem) error) *cobra.Command {
	console := newConsole()
	addVerboseFlag(cmd, console)
	takeProblemArgs(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		p, err := app.ReadProblem(splitAtDash(cmd, args))
		if err != nil {
			return err
		}
		_, interruptCtx, release := catchSignals(cmd.Context())
		defer release()
		return do(interruptCtx, *console, p)
	}
	return cmd
}
