package main

import (
	"context"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/attune/attune/core"
	"github.com/attune/attune/core/cache"
	problemfile "github.com/attune/attune/core/problem"
	storefile "github.com/attune/attune/core/store"
	"github.com/attune/attune/core/usage"
	"github.com/attune/attune/internal/host"
)

const maxJobs = 1024

// searchFlags are the flags of every command that searches.
type searchFlags struct {
	options     []string
	without     []string
	budget      int
	seed        int64
	jobs        int
	noCache     bool
	verifyCache bool
	json        bool
	patience    time.Duration
	spreadFlags
}

// register leaves out --option and --budget, whose help differs by command.
func (f *searchFlags) register(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.Int64Var(&f.seed, "seed", 1, "seed the strategy with `N`")
	flags.IntVarP(&f.jobs, "jobs", "j", runtime.GOMAXPROCS(0), "run `N` evaluators at once")
	flags.BoolVar(&f.noCache, "no-cache", false, "build every point from scratch")
	flags.BoolVar(&f.verifyCache, "verify-cache", false, "build every point from scratch as well, and fail on a difference")
	flags.StringSliceVar(&f.without, "without", nil, "turn off these `TIERS` of the cache: "+strings.Join(cache.TierNames(), ", "))
	f.registerPatience(cmd)
	f.registerSpread(cmd)
	flags.BoolVar(&f.json, "json", false, "print the result as JSON")
}

func (f *searchFlags) registerPatience(cmd *cobra.Command) {
	cmd.Flags().DurationVar(&f.patience, "strategy-timeout", host.DefaultStrategyTimeout, "let a strategy plugin think for this `DURATION` between proposals")
}

func (f *searchFlags) check() error {
	switch {
	case f.listen != "" && f.nats != "":
		return usage.Errorf("--listen starts a server, and --nats uses one; give one of them")
	case f.jobs < 0 || f.jobs > maxJobs || f.jobs == 0 && !f.spreads():
		return usage.Errorf("-j must be from 1 to %d, or 0 to leave all trials to workers", maxJobs)
	case f.patience <= 0:
		return usage.Errorf("--strategy-timeout must be more than 0, such as 2m")
	case f.noCache && f.verifyCache:
		return usage.Errorf("--verify-cache has nothing to verify with --no-cache; give one of them")
	}
	for _, name := range f.without {
		if !slices.Contains(cache.TierNames(), name) {
			return usage.Errorf("--without: the cache has no tier %q%s", name, usage.Suggest(name, cache.TierNames()))
		}
	}
	return nil
}

func (f *searchFlags) config(o *opened, problem *problemfile.Problem, store *storefile.Store, interrupted context.Context) core.Config {
	config := core.Config{
		Workers: []core.Evaluator{o.worker}, Description: o.description, Objective: problem.Objective,
		Seed: uint64(f.seed), Budget: f.budget, FrontMetrics: [2]string{"size", "seconds"}, NoCache: f.noCache, VerifyCache: f.verifyCache, Without: f.without,
		Interrupt: interrupted.Done(), Notify: func(sentence string) { say("%s", sentence) },
	}
	if store != nil {
		config.Store = store
	}
	for len(config.Workers) < f.jobs && !o.description.Serial {
		config.Workers = append(config.Workers, o.host.NewEvaluator())
	}
	if o.description.Serial && f.jobs > 1 && !f.spreads() {
		say("Each build overwrites the last, so trials go one at a time. Have the build write {program}, and run that, to use -j.")
	}
	return config
}
