package search

import (
	"fmt"
	"time"

	"github.com/attune/attune/core/eval"
	"github.com/attune/attune/core/inputs"
	"github.com/attune/attune/core/space"
)

// A ComparedRun is a finished run of a comparison. The names of its fields are part of the store's format.
type ComparedRun struct {
	Curve Curve
	// Samples is set for a run of a [Sampling]. It has the trials of each target.
	Samples [][]Sample
	// Fronts has the steps of each target, if there are several objectives. Curve then has only the first.
	Fronts [][]FrontStep `cbor:",omitempty"`
	// Causes has those of its failed trials, if it matters that a new run would try them again.
	Causes []eval.Cause

	isReused bool
}

// A RunKey is what the runs of one strategy in a comparison depend on, beside their seeds and the configuration.
type RunKey struct {
	Scopes []Scope
	// Terms covers the strategy, its budget and the way of measuring.
	Terms space.Hash
	// Inputs is that of a [NamedStrategy].
	Inputs *inputs.Log
}

// An entrant is a strategy of a comparison, with its runs.
type entrant struct {
	NamedStrategy
	firstSeed uint64
	budget    int
	time      time.Duration
	isSampler bool
	// save puts a run in the store, if that may keep it.
	save func(ComparedRun) error

	// runs has one for each seed, which is nil until that run has finished.
	runs  []*ComparedRun
	fault error
}

// loadRuns takes those that the store has.
func (c *comparer) loadRuns(e *entrant) error {
	s := c.session
	e.save = func(ComparedRun) error { return nil }
	if e.Identity.IsZero() || s.NoCache || s.VerifyCache {
		return nil
	}
	terms := fmt.Sprint(e.Identity, e.budget, e.time, e.isSampler, c.isNoisy, c.plan.Means, s.Without)
	if s.Instances != nil {
		terms += fmt.Sprint(*s.Instances)
	}
	key := RunKey{Terms: space.HashOf(terms), Inputs: e.Inputs}
	for _, target := range c.targets {
		key.Scopes = append(key.Scopes, target.scope())
	}
	var (
		stored []ComparedRun
		err    error
	)
	stored, e.save, err = s.recorder.OpenRuns(key)
	for _, run := range stored {
		if i := run.Curve.Seed - e.firstSeed; i < uint64(len(e.runs)) {
			run.isReused = true
			e.runs[i] = &run
		}
	}
	return err
}
