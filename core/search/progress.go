package search

import (
	"sync"
	"time"

	"github.com/attune/attune/core/cache"
	"github.com/attune/attune/core/eval"
	"github.com/attune/attune/core/search/internal/pipeline"
)

// An Event is news of one target: there is one before the run starts, one for
// each proposal, and one when the target's search ends.
type Event struct {
	Target string
	// Trial is set for a point that is new to the run.
	Trial  *eval.Trial
	Trials int
	// Spent is the time that the search would have taken so far with one evaluator
	// and no stored trials: the strategy's own, and the evaluator's or the recorded one.
	Spent time.Duration
	// Baseline is the baseline's objective, and Best the best of it and the
	// trials so far. Either is NaN if there is none.
	Baseline, Best float64
	// Stop is set once the search is over and the winner is being built.
	Stop Stop
	// Counts are those of the whole run.
	Counts cache.Counts
}

// progress counts the proposals of all searches, and passes their events on one at a time.
type progress struct {
	observe func(Event)

	mu     sync.Mutex
	counts cache.Counts
}

// report takes the event's proposal, or nil if it has none.
func (p *progress) report(event Event, proposal *pipeline.Job) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if proposal != nil {
		p.counts.Count(proposal.Tier, proposal.Trial.Failure != nil)
	}
	event.Counts = p.counts
	if p.observe != nil {
		p.observe(event)
	}
}
