package main

import (
	"os"
	"runtime"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/attune/attune/core/cache"
	"github.com/attune/attune/internal/app"
	"github.com/attune/attune/internal/cluster"
	"github.com/attune/attune/internal/host"
)

// This file has the flags that several commands take.

func newConsole() *app.Console { return &app.Console{Out: os.Stdout, Err: os.Stderr} }

func addVerboseFlag(cmd *cobra.Command, console *app.Console) {
	cmd.Flags().BoolVarP(&console.Verbose, "verbose", "v", false, "log what evaluators and plugins do")
}

func addStoreFlag(cmd *cobra.Command, path *string) {
	cmd.Flags().StringVar(path, "store", "attune.db", "the `FILE` that keeps trials and winners")
}

func addJobsFlag(cmd *cobra.Command, jobs *int) {
	cmd.Flags().IntVarP(jobs, "jobs", "j", runtime.GOMAXPROCS(0), "run `N` evaluators at once")
}

func addStrategyTimeoutFlag(cmd *cobra.Command, timeout *time.Duration) {
	cmd.Flags().DurationVar(timeout, "strategy-timeout", host.DefaultStrategyTimeout,
		"let a strategy plugin think for this `DURATION` between proposals")
}

// addSearchFlags leaves out --option and --budget, whose help differs by command.
func addSearchFlags(cmd *cobra.Command, o *app.SearchOptions) {
	addStoreFlag(cmd, &o.Store)
	addJobsFlag(cmd, &o.Jobs)
	addStrategyTimeoutFlag(cmd, &o.StrategyTimeout)
	addAccessFlags(cmd, &o.Workers.Access)
	flags := cmd.Flags()
	flags.Int64Var(&o.Seed, "seed", 1, "seed the strategy with `N`")
	flags.BoolVar(&o.NoCache, "no-cache", false, "build every point from scratch")
	flags.BoolVar(&o.VerifyCache, "verify-cache", false,
		"build every point from scratch as well, and fail on a difference")
	flags.StringSliceVar(&o.Without, "without", nil,
		"turn off these `TIERS` of the cache: "+strings.Join(cache.TierNames(), ", "))
	flags.StringVar(&o.Workers.Listen, "listen", "", "let workers join at `HOST:PORT`")
	flags.StringVar(&o.Workers.Server, "nats", "", "meet workers on the NATS server at this `URL`")
	flags.BoolVar(&o.JSON, "json", false, "print the result as JSON")
	completeFlag(cmd, "without", cache.TierNames())
}

// token is taken out of the environment, so that no program that attune starts can print it.
var token = func() string {
	defer os.Unsetenv(cluster.TokenVariable)
	return os.Getenv(cluster.TokenVariable)
}()

func addAccessFlags(cmd *cobra.Command, access *cluster.Access) {
	access.Token = token
	flags := cmd.Flags()
	flags.StringVar(&access.Name, "name", app.DefaultRunName,
		"the `NAME` that a run and its workers share, where a server has several")
	flags.StringVar(&access.Credentials, "creds", "",
		"use the NATS credentials in this `FILE`, in place of "+cluster.TokenVariable)
	flags.StringVar(&access.Certificate, "tls-cert", "", "show the certificate in this `FILE`")
	flags.StringVar(&access.Key, "tls-key", "", "the `FILE` with that certificate's key")
	flags.StringVar(&access.Authority, "tls-ca", "", "trust the server if the certificate in this `FILE` vouches for it")
	flags.BoolVar(&access.NoTLS, "no-tls", false, "send the token and the files in the clear, even beyond loopback")
}
