// Package auto is the default strategy. On sequences it is a local search from
// the baseline's own, which takes turns between the whole target and its parts.
// On parameters it is a local search of a Gaussian process.
package auto

import (
	"context"

	"github.com/attune/attune/core"
	"github.com/attune/attune/strategies/auto/internal/surrogate"
)

const (
	// The first round spends firstRound trials on the whole target. Each later
	// one spends growth times as many, up to longestRound, and gives the parts
	// partsFactor times what it gives the whole.
	firstRound   = 40
	growth       = 3
	longestRound = 1000
	partsFactor  = 3
	// With more parts than this, the whole gets fewer trials.
	manyParts = 32
	// While the parts' bests break a guard, rounds have only this many trials on each level.
	repairRound = 24
	// With many parts, a trial that changes only the faulty ones is quick, and they get this many.
	quickRepairRound = 120
)

// Strategy holds the options.
type Strategy struct {
	Parts bool `json:"parts" doc:"Give each part, such as a function, a sequence of its own."`
	Batch int  `json:"batch" min:"1" max:"1000" doc:"Points tried at once, and so the workers that one target can use. On parameters it grows to 32 in a long run."`
}

// New returns the default options.
func New() *Strategy { return &Strategy{Parts: true, Batch: 4} }

// Search implements [core.Strategy]. Each round is longer than the last, and
// none depends on the budget: a search that is cut short has still worked on
// both levels, and a larger budget replays a smaller one before it goes on.
func (s *Strategy) Search(ctx context.Context, run core.Run) error {
	if run.Space().MaxLength == 0 {
		return surrogate.Search(ctx, run, s.Batch)
	}
	edits := newEditor(run)
	// While the parts have their own search, that of the whole works mostly on the head.
	whole := &wholeSearch{run: run, edits: edits, batch: s.Batch, starts: run.Space().Starts, tailShare: 0.2}
	var choices *portfolio
	if s.Parts && run.Space().HasParts {
		whole.penalties = penalties{}
		whole.starts, choices = findPortfolio(run.Space(), edits.wholeOnly)
	}
	given, err := whole.startFromBest(ctx)
	if err != nil {
		return err
	}
	parts := &partSearch{run: run, edits: edits, batch: s.Batch, climbers: map[string]*climber{}}
	switch {
	case !run.Space().HasParts:
		whole.tailShare = 0.1
	case len(given) > 0 && s.Parts:
		err = resume(ctx, whole, parts, given, choices)
	case choices != nil:
		err = startFromPortfolio(ctx, whole, parts, choices)
	default:
		err = whole.cut(ctx)
		if err == nil {
			err = whole.prune(ctx)
		}
		if !s.Parts {
			whole.tailShare = 0.8
		}
	}
	for err == nil && (!s.Parts || !run.Space().HasParts) {
		err = whole.step(ctx)
	}
	if err != nil {
		return err
	}
	return s.alternate(ctx, whole, parts)
}

// resume goes on from an earlier winner, which has been cut and pruned already, and has given its
// parts their sequences. The portfolio, which may be nil, serves the parts that are new or have changed.
func resume(ctx context.Context, whole *wholeSearch, parts *partSearch, given map[string][]string, p *portfolio) error {
	for name, sequence := range given {
		parts.climbers[name] = &climber{best: candidate{sequence: sequence}}
	}
	if p != nil {
		whole.plan.tail = p.plan.tail
		plans, err := whole.evaluate(ctx, []plan{whole.plan})
		if err != nil {
			return err
		}
		whole.plan = plans[0]
		if _, err := parts.tryTails(ctx, whole.plan, p.tails); err != nil {
			return err
		}
	}
	_, err := parts.search(ctx, whole.plan, partsFactor*firstRound)
	return err
}

// alternate takes turns between the whole and the parts. The whole may move to a plan under
// which some parts break a guard, in the hope that their own sequences repair them. Those
// that stay broken weigh more on the next choice of a plan.
func (s *Strategy) alternate(ctx context.Context, whole *wholeSearch, parts *partSearch) error {
	round := firstRound
	broken := whole.plan.broken
	for {
		// A trial of the parts can gain in each, and one of the whole mostly gains in one.
		trials := max(len(whole.pending), round*manyParts/max(manyParts, len(parts.names)))
		trials = min(trials, round)
		if broken {
			trials = repairRound
		}
		for range max(1, trials/s.Batch) {
			if err := whole.step(ctx); err != nil {
				return err
			}
		}
		faulty, err := parts.search(ctx, whole.plan, partsFactor*round)
		if err != nil {
			return err
		}
		broken = faulty != nil
		if !broken {
			round = min(growth*round, longestRound)
		} else if err := whole.penalise(ctx, faulty); err != nil {
			return err
		}
	}
}
