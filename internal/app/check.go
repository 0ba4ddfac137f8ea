package app

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/attune/attune/core"
	"github.com/attune/attune/core/cache"
	"github.com/attune/attune/core/problem"
	"github.com/attune/attune/core/usage"
	"github.com/attune/attune/internal/host"
	"github.com/attune/attune/internal/report"
	"github.com/attune/attune/strategies/conformance"
	"github.com/attune/attune/strategies/random"
)

// An evaluator is checked on so many points of each target, in so many processes.
const (
	checkedPoints     = 20
	checkedEvaluators = 2
)

// CheckOptions are those of [Check], and are for a strategy.
type CheckOptions struct {
	StrategyOptions []string
	StrategyTimeout time.Duration
}

// Check tests a strategy plugin or, if the path is a problem file's, its evaluator.
func Check(ctx context.Context, console Console, path string, options CheckOptions) error {
	c := &checker{console: console}
	var err error
	if strings.EqualFold(filepath.Ext(path), ".toml") {
		err = c.checkEvaluator(ctx, path)
	} else {
		err = c.checkStrategy(ctx, path, options)
	}
	if err := errors.Join(err, context.Cause(ctx)); err != nil {
		return err
	}
	if c.failed > 0 {
		return fmt.Errorf("%s failed %d of the checks", path, c.failed)
	}
	_, err = fmt.Fprintf(console.Out, "%s passed.\n", path)
	return err
}

// A checker prints the result of each check, and counts those that fail.
type checker struct {
	console Console
	failed  int
}

func (c *checker) record(check string, err error) {
	if err == nil {
		fmt.Fprintln(c.console.Out, "ok   ", check)
		return
	}
	c.failed++
	fmt.Fprintf(c.console.Out, "FAIL  %s\n%s\n", check, report.Indent("      ", err.Error()))
}

func (c *checker) checkStrategy(ctx context.Context, path string, options CheckOptions) error {
	choice, err := chooseStrategy("check", path, &problem.Problem{}, options.StrategyOptions, nil)
	if err != nil {
		return err
	}
	strategy, stop, err := choice.start(ctx, options.StrategyTimeout, c.console.logger())
	if errors.Is(err, host.ErrOtherKind) {
		const format = "%s is an evaluator, which needs a problem to be checked on; name a problem file that uses it"
		return usage.Errorf(format, path)
	}
	if err != nil {
		return err
	}
	defer stop()
	for check, err := range conformance.Check(ctx, strategy) {
		c.record(check, err)
		if plugin, ok := strategy.(*host.Strategy); ok && plugin.Err() != nil {
			return fmt.Errorf("%s has ended, so the other checks were not made", path)
		}
	}
	return nil
}

// checkEvaluator builds random points both through the cache and afresh.
func (c *checker) checkEvaluator(ctx context.Context, path string) error {
	p, err := problem.Read(path)
	if err != nil {
		return err
	}
	return withEvaluator(ctx, c.console, p, func(open *openProblem) error {
		options := SearchOptions{Budget: checkedPoints, Jobs: checkedEvaluators, VerifyCache: true}
		config := options.config(ctx, c.console, open)
		config.Strategy = random.Strategy{}
		lastEvaluator := config.Workers[len(config.Workers)-1]
		c.record("the problem is described the same way twice", describesAlike(ctx, lastEvaluator, open.description))

		result, err := core.Tune(ctx, config)
		if _, ok := usage.AsKeyError(err); ok {
			return err
		}
		if errors.Is(err, cache.ErrDiffers) {
			const rule = "equal hashes must mean equal results, and a metric that is noisy must be listed as timed"
			err = fmt.Errorf("%w\n%s", err, rule)
		}
		c.record("results repeat, and hashes are sound", err)
		if err == nil {
			c.record("some point succeeds", report.NoResult(result))
		}
		return nil
	})
}

func describesAlike(ctx context.Context, evaluator core.Evaluator, first *core.Description) error {
	second, err := evaluator.Describe(ctx)
	if err != nil {
		return err
	}
	isSame := func(a, b core.Target) bool { return a.Name == b.Name && a.Fingerprint == b.Fingerprint }
	if !slices.EqualFunc(first.Targets, second.Targets, isSame) {
		return errors.New("two descriptions differ in their targets or fingerprints, " +
			"so no run could use what another has stored")
	}
	return nil
}
