package app

import (
	"cmp"
	"context"
	"time"

	"github.com/attune/attune/evaluators"

	"github.com/attune/attune/core"
	"github.com/attune/attune/core/cache"
	"github.com/attune/attune/core/usage"
	"github.com/attune/attune/internal/report"
)

// maxJobs is the most evaluators on one machine.
const maxJobs = 1024

// SearchOptions are those that a run and a comparison have in common.
type SearchOptions struct {
	// Store is the path of the store.
	Store string
	// StrategyOptions are each KEY=VALUE.
	StrategyOptions []string
	// StrategyTimeout is how long a plugin may think between proposals.
	StrategyTimeout time.Duration
	Budget          int
	Seed            int64
	// Jobs is the number of evaluators on this machine.
	Jobs int
	// NoCache, VerifyCache and Without are those of a [core.Config].
	NoCache, VerifyCache bool
	Without              []string
	Workers              WorkerAccess
	// JSON writes the result as that, and not for people.
	JSON bool
}

// Validate refuses options that are out of range, or that do not go together.
func (o SearchOptions) Validate() error {
	switch {
	case o.Workers.Listen != "" && o.Workers.Server != "":
		return usage.Errorf("--listen starts a server, and --nats uses one; give one of them")
	case o.Jobs < 0 || o.Jobs > maxJobs || o.Jobs == 0 && !o.Workers.isSet():
		return usage.Errorf("-j must be from 1 to %d, or 0 to leave all trials to workers", maxJobs)
	case o.StrategyTimeout <= 0:
		return usage.Errorf("--strategy-timeout must be more than 0, such as 2m")
	case o.NoCache && o.VerifyCache:
		return usage.Errorf("--verify-cache has nothing to verify with --no-cache; give one of them")
	}
	if _, err := cache.ParseTiers(o.Without); err != nil {
		return usage.Errorf("--without: %v", err)
	}
	return nil
}

// config returns a search of the problem that still lacks its strategy, its store and its pool.
func (o SearchOptions) config(interruptCtx context.Context, console Console, p *openProblem) core.Config {
	config := core.Config{
		Workers:      []core.Evaluator{p.evaluator},
		Description:  p.description,
		Objective:    p.Objective,
		Instances:    p.Instances,
		Seed:         uint64(o.Seed),
		Budget:       o.Budget,
		FrontMetrics: report.FrontMetrics,
		NoCache:      o.NoCache,
		VerifyCache:  o.VerifyCache,
		Without:      o.Without,
		Interrupt:    interruptCtx.Done(),
		Notify:       func(sentence string) { console.say("%s", sentence) },
	}
	for len(config.Workers) < o.Jobs && !p.description.Serial {
		config.Workers = append(config.Workers, p.host.NewEvaluator())
	}
	if p.description.Serial && o.Jobs > 1 && !o.Workers.isSet() {
		definition, _ := evaluators.Lookup(p.Use)
		console.say("%s", cmp.Or(definition.SerialAdvice, "This evaluator takes one trial at a time."))
	}
	return config
}
