package core

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"time"
)

// A Contestant is a strategy in a comparison.
type Contestant struct {
	Name     string
	Strategy Strategy
}

// A Curve is one run of a comparison. With several targets, each entry is their
// sum after so many trials of each.
type Curve struct {
	Strategy string
	Seed     uint64
	// Costs holds the best after each trial, and +Inf before the first success.
	// A run that stops early has fewer than its budget.
	Costs []float64
	// Spent holds [Event.Spent] after each trial.
	Spent []time.Duration
}

// A Comparison is the runs of several strategies on one problem.
type Comparison struct {
	// Curves are by seed, then by contestant.
	Curves []Curve
	// Faults holds, by contestant, the error that put it out. It has no curves.
	Faults map[string]error
	// Failures are those of the first run, for when no trial succeeded.
	Failures []FailureGroup
	Counts   Counts
}

// Compare runs each contestant with so many seeds, from the configuration's on.
// All share one cache, and no winner is built or stored. The configuration's
// Strategy and Time are not used. After an interrupt, it returns the seeds that
// every contestant has finished.
func Compare(ctx context.Context, config Config, contestants []Contestant, seeds int) (*Comparison, error) {
	s, err := newSession(ctx, config)
	if err != nil {
		return nil, err
	}
	ctx, hurry, abort := s.contexts(ctx)
	defer abort(nil)
	c := &contest{session: s, Comparison: Comparison{Faults: map[string]error{}}, contestants: contestants}
	for seed := range uint64(seeds) {
		for _, contestant := range contestants {
			c.Curves = append(c.Curves, Curve{Strategy: contestant.Name, Seed: s.Seed + seed})
		}
	}
	c.cutShort = make([]bool, len(c.Curves))
	for _, site := range s.sites {
		if err := c.hold(hurry, abort, site); err != nil {
			return nil, fmt.Errorf("%s: %w", site.Name, err)
		}
	}
	if first := slices.Index(c.cutShort, true); first >= 0 {
		c.Curves = c.Curves[:first-first%len(contestants)]
	}
	c.Curves = slices.DeleteFunc(c.Curves, func(curve Curve) bool { return c.Faults[curve.Strategy] != nil })
	c.Counts = s.counts
	return &c.Comparison, context.Cause(ctx)
}

type contest struct {
	*session
	Comparison
	contestants []Contestant
	// cutShort marks the curves that an interrupt met.
	cutShort []bool
}

// hold makes every run on one target.
func (c *contest) hold(ctx context.Context, abort func(error), site *site) error {
	cache, err := c.openCache(site, false)
	if err != nil {
		return err
	}
	workers := c.Workers
	if site.timed {
		// One strategy's thinking would disturb another's timing.
		workers = workers[:1]
	}
	return inLanes(workers, len(c.Curves), abort, func(i int, l *lane) error {
		curve, contestant := &c.Curves[i], c.contestants[i%len(c.contestants)]
		c.mu.Lock()
		out := c.Faults[contestant.Name] != nil
		c.mu.Unlock()
		if c.cutShort[i] = c.cutShort[i] || ctx.Err() != nil; c.cutShort[i] || out {
			return nil
		}
		var result TargetResult
		run := c.newSearch(site, curve.Seed, &result)
		defer run.close()
		run.lane, run.cache, run.curve = l, cache, &Curve{}
		err := run.run(ctx, contestant.Strategy)
		c.cutShort[i] = result.Stop == StopInterrupted
		curve.add(run.curve)

		c.mu.Lock()
		defer c.mu.Unlock()
		if i == 0 {
			c.Failures = append(c.Failures, result.Failures...)
		}
		// Whatever did not come from the run itself is the strategy's own fault.
		if _, own := errors.AsType[*outsideError](err); own || err != nil && !errors.Is(err, run.over) && ctx.Err() == nil {
			c.Faults[contestant.Name], err = err, nil
		}
		return err
	})
}

// note adds a trial.
func (c *Curve) note(cost float64, spent time.Duration) {
	if len(c.Costs) > 0 {
		cost = min(cost, c.Costs[len(c.Costs)-1])
	}
	c.Costs, c.Spent = append(c.Costs, cost), append(c.Spent, spent)
}

// add sums in the curve of another target. The shorter keeps its last entry.
func (c *Curve) add(other *Curve) {
	if len(other.Costs) == 0 {
		other.note(math.Inf(1), 0)
	}
	if len(c.Costs) == 0 {
		c.Costs, c.Spent = other.Costs, other.Spent
		return
	}
	for len(c.Costs) < len(other.Costs) {
		c.note(math.Inf(1), c.Spent[len(c.Spent)-1])
	}
	for i := range c.Costs {
		j := min(i, len(other.Costs)-1)
		c.Costs[i] += other.Costs[j]
		c.Spent[i] += other.Spent[j]
	}
}
