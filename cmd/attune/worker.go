package main

import (
	"os"
	"runtime"
	"time"

	"github.com/spf13/cobra"

	"github.com/attune/attune/core/usage"
	"github.com/attune/attune/internal/cluster"
)

func workerCommand() *cobra.Command {
	var (
		f      problemFlags
		access cluster.Access
	)
	w := cluster.Worker{Host: f.host, Say: say}
	cmd := &cobra.Command{
		Use:   "worker URL",
		Short: "Join a run that was started with --listen or --nats",
		Long: `Join a run that was started with --listen or --nats, and make its trials.

A worker RUNS WHATEVER THE RUN SENDS, as the user who started it. Whoever has the
token in ` + cluster.TokenVariable + ` can send it anything. Ctrl-C hands its trials to other workers.`,
		Example: "  attune worker nats://127.0.0.1:4222",
		Args:    cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if w.Slots < 1 || w.Slots > maxJobs {
				return usage.Errorf("-j must be from 1 to %d", maxJobs)
			} else if w.ServerTimeout <= 0 {
				return usage.Errorf("--wait must be more than 0, such as 10m")
			} else if info, err := os.Stat(w.Dir); w.Dir != "" && (err != nil || !info.IsDir()) {
				return usage.Errorf("--dir: there is no folder %s; make it first", w.Dir)
			}
			ctx, _, release := onSignals(cmd.Context())
			defer release()
			// It only passes messages on, and idle threads that spin would take from the trials.
			runtime.GOMAXPROCS(min(runtime.GOMAXPROCS(0), 1+w.Slots/32))
			w.Log = f.log()
			return w.Join(ctx, args[0], access)
		},
	}
	flags := cmd.Flags()
	flags.IntVarP(&w.Slots, "jobs", "j", runtime.GOMAXPROCS(0), "run `N` evaluators at once")
	flags.StringVar(&w.Dir, "dir", "", "keep the run's files within `DIR` (default the temporary folder)")
	flags.BoolVar(&w.Stay, "stay", false, "when the run ends, wait for the next")
	flags.DurationVar(&w.ServerTimeout, "wait", 2*time.Minute, "give up on a server that has been away for this `DURATION`")
	f.registerVerbose(cmd)
	registerAccess(cmd, &access)
	return cmd
}
