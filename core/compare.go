package core

import (
	"cmp"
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
	defer func() { _ = s.generation.close(false) }() // It is still open only after another error.
	// Its trials are in its curves. The record keeps what it cached from being trimmed.
	if _, err := s.openJournal(true); err != nil {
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
	lanes := math.MaxInt
	for _, site := range s.sites {
		cache, err := s.openCache(site, false)
		if err != nil {
			return nil, err
		}
		if c.caches = append(c.caches, cache); site.timed {
			// One strategy's thinking would disturb another's timing.
			lanes = 1
		}
	}
	if err := s.inLanes(lanes, len(c.Curves), abort, func(i int, l *lane) error { return c.hold(hurry, i, l) }); err != nil {
		return nil, err
	}
	s.generation.settle()
	if err := s.generation.close(!s.isInterrupted()); err != nil {
		return nil, err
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
	// caches has one for each target.
	caches []*cache
	// cutShort marks the curves that an interrupt met.
	cutShort []bool
}

// hold makes one contestant's run with one seed, on every target.
func (c *contest) hold(ctx context.Context, i int, l *lane) (err error) {
	curve, contestant := &c.Curves[i], c.contestants[i%len(c.contestants)]
	c.mu.Lock()
	out := c.Faults[contestant.Name] != nil
	c.mu.Unlock()
	if c.cutShort[i] = ctx.Err() != nil; c.cutShort[i] || out {
		return nil
	}
	var searches []*search
	for t, site := range c.sites {
		if site.HeldOut {
			continue
		}
		run := c.newSearch(site, curve.Seed, &TargetResult{})
		defer run.close()
		run.lane, run.cache, run.curve = l, c.caches[t], &Curve{}
		searches = append(searches, run)
	}
	for _, party := range partiesOf(contestant.Strategy, searches) {
		if err = searchTogether(ctx, contestant.Strategy, party); err != nil {
			err = fmt.Errorf("%s: %w", party[0].target, err)
			break
		}
	}

	c.mu.Lock()
	defer c.mu.Unlock()
	for _, run := range searches {
		c.cutShort[i] = c.cutShort[i] || run.result.Stop == StopInterrupted
		if curve.add(run.curve); i < len(c.contestants) && c.Failures == nil {
			c.Failures = run.result.Failures
		}
	}
	if own, ok := errors.AsType[strategyError](err); ok {
		c.Faults[contestant.Name], err = cmp.Or(c.Faults[contestant.Name], own.error), nil
	}
	return err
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
