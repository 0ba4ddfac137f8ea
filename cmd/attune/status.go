package main

import (
	"cmp"
	"time"

	"github.com/spf13/cobra"

	"github.com/attune/attune/internal/app"
	"github.com/attune/attune/internal/winners"
)

const defaultUpdateTime = time.Minute

const keptHelp = `Run it where you ran 'attune shrink' or 'attune run'. The winners file holds the
problem, with the command that builds it. If yours has changed, give it after --.`

func readKept(cmd *cobra.Command, path string, args []string) (app.Kept, error) {
	files, flags := splitAtDash(cmd, args)
	return app.ReadKept(path, files, flags)
}

func statusCommand() *cobra.Command {
	var (
		path           string
		strict, asJSON bool
	)
	cmd := &cobra.Command{
		Use:   "status [PROBLEM] [-- BUILD...]",
		Short: "Say which winners still apply, and how many bytes are lost",
		Long: `Say which winners still apply to the code as it is now, and how many bytes are lost.
For an image, this runs your build.

` + keptHelp,
		RunE: func(cmd *cobra.Command, args []string) error {
			kept, err := readKept(cmd, path, args)
			if err != nil {
				return err
			}
			_, interruptCtx, release := catchSignals(cmd.Context())
			defer release()
			return app.Status(interruptCtx, *newConsole(), kept, strict, asJSON)
		},
	}
	flags := cmd.Flags()
	flags.BoolVar(&strict, "strict", false, "exit with 1 if any winner no longer applies")
	flags.BoolVar(&asJSON, "json", false, "print the result as JSON")
	flags.StringVar(&path, "winners", winners.Name, "read this `FILE`")
	return cmd
}

func updateCommand() *cobra.Command {
	var (
		path string
		o    app.RunOptions
	)
	console := newConsole()
	cmd := &cobra.Command{
		Use:   "update [PROBLEM] [-- BUILD...]",
		Short: "Tune again only what has changed, and merge it into the winners file",
		Long: `Tune again only what has changed, and merge it into the winners file. That takes
a minute at most, or as --time says. After a new release of LLVM, all winners are
checked again, and the search goes on from them.

` + keptHelp,
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := cmp.Or(checkLimits(cmd, &o), o.Validate()); err != nil {
				return err
			}
			if !hasLimit(o) {
				o.Time = defaultUpdateTime
			}
			kept, err := readKept(cmd, path, args)
			if err != nil {
				return err
			}
			ctx, interruptCtx, release := catchSignals(cmd.Context())
			defer release()
			return app.Update(ctx, interruptCtx, *console, kept, o)
		},
	}
	addVerboseFlag(cmd, console)
	addSearchFlags(cmd, &o.SearchOptions)
	addRunFlags(cmd, &o, "no limit")
	cmd.Flags().StringVar(&path, "winners", winners.Name, "read and write this `FILE`")
	return cmd
}
