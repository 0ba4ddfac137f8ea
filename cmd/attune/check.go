package main

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/attune/attune/core"
	"github.com/attune/attune/core/cache"
	problemfile "github.com/attune/attune/core/problem"
	"github.com/attune/attune/core/usage"
	"github.com/attune/attune/internal/host"
	"github.com/attune/attune/strategies/conformance"
	"github.com/attune/attune/strategies/random"
)

// checkedPoints is how many points of each target an evaluator is checked on.
const checkedPoints = 20

type checkFlags struct {
	problemFlags
	searchFlags
	failed int
}

func checkCommand() *cobra.Command {
	var f checkFlags
	cmd := &cobra.Command{
		Use:   "check (STRATEGY | PROBLEM.toml)",
		Short: "Check a strategy plugin, or the evaluator of a problem",
		Args:  cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			ctx, _, release := onSignals(cmd.Context())
			defer release()
			check := f.checkStrategy
			if strings.EqualFold(filepath.Ext(args[0]), ".toml") {
				check = f.checkEvaluator
			}
			if err := errors.Join(check(ctx, args[0]), context.Cause(ctx)); err != nil {
				return err
			} else if f.failed > 0 {
				return fmt.Errorf("%s failed %d of the checks", args[0], f.failed)
			}
			fmt.Printf("%s passed.\n", args[0])
			return nil
		},
	}
	cmd.Flags().StringArrayVar(&f.options, "option", nil, "set an option of the strategy, as `KEY=VALUE`")
	f.registerPatience(cmd)
	cmd.Flags().BoolVarP(&f.verbose, "verbose", "v", false, "show the plugin's log")
	return cmd
}

func (f *checkFlags) report(name string, err error) {
	if err == nil {
		fmt.Println("ok   ", name)
		return
	}
	f.failed++
	fmt.Printf("FAIL  %s\n      %s\n", name, strings.ReplaceAll(err.Error(), "\n", "\n      "))
}

func (f *checkFlags) checkStrategy(ctx context.Context, path string) error {
	chosen, err := chooseStrategy("check", path, &problemfile.Problem{}, f.options)
	if err != nil {
		return err
	}
	strategy, stop, err := chosen.start(ctx, f.patience, f.log())
	if errors.Is(err, host.ErrOtherKind) {
		return usage.Errorf("%s is an evaluator, which needs a problem to be checked on; name a problem file that uses it", path)
	} else if err != nil {
		return err
	}
	defer stop()
	for name, err := range conformance.Check(ctx, strategy) {
		f.report(name, err)
		if process, ok := strategy.(*host.Strategy); ok && process.Err() != nil {
			return fmt.Errorf("%s has ended, so the other checks were not made", path)
		}
	}
	return nil
}

// checkEvaluator builds random points both through the cache and afresh.
func (f *checkFlags) checkEvaluator(ctx context.Context, path string) (err error) {
	problem, err := problemfile.Read(path)
	if err != nil {
		return err
	}
	o, err := f.open(ctx, problem)
	if err != nil {
		return problem.Locate(err)
	}
	defer func() { err = errors.Join(err, o.host.Close()) }()
	f.budget, f.jobs, f.verifyCache = checkedPoints, 2, true
	config := f.config(o, problem, nil, ctx)
	config.Strategy = random.Strategy{}

	again, err := config.Workers[len(config.Workers)-1].Describe(ctx)
	if err == nil && !slices.EqualFunc(again.Targets, o.description.Targets, func(a, b core.Target) bool { return a.Name == b.Name && a.Fingerprint == b.Fingerprint }) {
		err = errors.New("two descriptions differ in their targets or fingerprints, so no run could use what another has stored")
	}
	f.report("the problem is described the same way twice", err)

	result, err := core.Tune(ctx, config)
	if _, mistaken := usage.AsKeyError(err); mistaken {
		return problem.Locate(err)
	} else if errors.Is(err, cache.ErrDiffers) {
		err = fmt.Errorf("%w\nequal hashes must mean equal results, and a metric that is noisy must be listed as timed", err)
	}
	if f.report("results repeat, and hashes are sound", err); err == nil {
		f.report("some point succeeds", report{Result: result}.noResult())
	}
	return nil
}
