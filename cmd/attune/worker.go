package main

import (
	"time"

	"github.com/spf13/cobra"

	"github.com/attune/attune/internal/app"
	"github.com/attune/attune/internal/cluster"
)

func workerCommand() *cobra.Command {
	var o app.WorkerOptions
	console := newConsole()
	cmd := &cobra.Command{
		Use:   "worker URL",
		Short: "Join a run that was started with --listen or --nats",
		Long: `Join a run that was started with --listen or --nats, and make its trials.

A worker RUNS WHATEVER THE RUN SENDS, as the user who started it. Whoever has the
token in ` + cluster.TokenVariable + ` can send it anything. Ctrl-C hands its trials to other workers.`,
		Example: "  attune worker nats://127.0.0.1:4222",
		Args:    cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			_, interruptCtx, release := catchSignals(cmd.Context())
			defer release()
			return app.Work(interruptCtx, *console, args[0], o)
		},
	}
	addVerboseFlag(cmd, console)
	addJobsFlag(cmd, &o.Jobs)
	addAccessFlags(cmd, &o.Access)
	flags := cmd.Flags()
	flags.StringVar(&o.Dir, "dir", "", "keep the run's files within `DIR` (default the temporary folder)")
	flags.BoolVar(&o.Stay, "stay", false, "when the run ends, wait for the next")
	flags.DurationVar(&o.ServerTimeout, "wait", 2*time.Minute,
		"give up on a server that has been away for this `DURATION`")
	return cmd
}
