package main

import (
	"context"
	"path/filepath"

	"github.com/dustin/go-humanize/english"
	"github.com/spf13/cobra"

	"github.com/attune/attune/core/problem"
	"github.com/attune/attune/evaluators"
	"github.com/attune/attune/internal/app"
)

func viewCommand() *cobra.Command {
	var o app.ViewOptions
	editable := evaluators.NamesWhere(func(d evaluators.Definition) bool { return d.Editor != nil })
	cmd := &cobra.Command{
		Use:   "view " + problemUsage,
		Short: "Step through what each phase does to the winners, in a browser",
		Long: `Step through what each phase does to the winners, in a browser.

It shows the last run's winners, or else the baseline's phases. With the evaluator ` +
			english.WordSeries(editable, "or") + `
you can also apply phases, edit the code, search from any step, and save the steps.`,
	}
	addStoreFlag(cmd, &o.Store)
	flags := cmd.Flags()
	flags.StringVar(&o.HTML, "html", "", "write the page to this `FILE`, and serve nothing")
	flags.StringVar(&o.Start, "start", "", "show the steps or the winners in this `FILE`")
	flags.StringVar(&o.Save, "save", "attune-steps.toml", "the `FILE` to which the page saves the steps")
	flags.IntVar(&o.Port, "port", 0, "serve on this `PORT` of 127.0.0.1 (default any free one)")
	return problemCommand(cmd, func(ctx context.Context, console app.Console, p *problem.Problem) error {
		o.Title = filepath.Base(flags.Arg(0))
		return app.View(ctx, console, p, o)
	})
}
