package main

import (
	"cmp"
	"errors"
	"time"

	"github.com/spf13/cobra"

	"github.com/attune/attune/internal/app"
	"github.com/attune/attune/internal/winners"
)

const defaultShrinkTime = 10 * time.Minute

func shrinkCommand() *cobra.Command {
	var o app.ShrinkOptions
	console := newConsole()
	cmd := &cobra.Command{
		Use:   "shrink IMAGE -- BUILD...",
		Short: "Make the image that your own build links smaller",
		Long: `Make the image that your own build links smaller.

BUILD must build everything, and compile and link through 'attune cc'. attune
records it, searches, and writes the winners, in ten minutes or as --time says.
From then on, the same BUILD gives the smaller image.

Ctrl-C ends the search and keeps the best so far. A later run starts from there.`,
		Example: `  attune shrink fw.elf -- make -B CC="attune cc clang"
  attune shrink build/app --check "ctest --test-dir build" -- cmake --build build --clean-first`,
		Args: func(cmd *cobra.Command, args []string) error {
			if images, build := splitAtDash(cmd, args); len(images) != 1 || len(build) == 0 {
				return errors.New("name one image, then --, then the command that builds it")
			}
			return nil
		},
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := cmp.Or(checkLimits(cmd, &o.RunOptions), o.Validate()); err != nil {
				return err
			}
			if !hasLimit(o.RunOptions) {
				o.Time = defaultShrinkTime
			}
			o.Image = args[0]
			o.Build = args[1:]
			ctx, interruptCtx, release := catchSignals(cmd.Context())
			defer release()
			return app.Shrink(ctx, interruptCtx, *console, o)
		},
	}
	adviseDash(cmd, "the command that builds goes after --")
	addVerboseFlag(cmd, console)
	addSearchFlags(cmd, &o.SearchOptions)
	addRunFlags(cmd, &o.RunOptions, "no limit")
	flags := cmd.Flags()
	flags.StringVar(&o.Check, "check", "", "keep only winners with which this shell `COMMAND` succeeds")
	flags.StringVar(&o.Require, "require", "", "keep only winners that meet this `CONDITION`, such as \"stack <= 2048\"")
	flags.StringVar(&o.Timeout, "timeout", "",
		"give up a trial after this `DURATION`, and the check after 20 times it (default 1m, or more for a large program)")
	flags.StringVar(&o.Memory, "memory", "4GB", "let the build, and each evaluator, hold this `SIZE`")
	flags.StringVar(&o.Winners, "winners", winners.Name, "start from this `FILE` if it exists, and write it")
	return cmd
}
