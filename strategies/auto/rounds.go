package auto

import (
	"context"
	"maps"
	"math"
)

const (
	// The parts get firstRound trials in the first round, and in each later one growth
	// times as many, up to longestRound.
	firstRound   = 60
	growth       = 2
	longestRound = 1000
	// The whole gets wholeRound trials in each, and fewer if it has more than manyParts: a trial of
	// the parts can gain in each of them, and one of the whole costs more and mostly gains less.
	wholeRound = 50
	manyParts  = 32
	// A longest round that gains less than this share of the cost has met a plateau.
	plateauGain = 0.0003
)

// A roundSearch takes turns between the decisions about parts, the whole, and the parts' own sequences.
// The whole may move to a plan under which some parts break a guard, in the hope that their own sequences
// repair them. Those that stay broken weigh more on the next choice of a plan.
type roundSearch struct {
	whole     *wholeSearch
	parts     *partSearch
	decisions *decisionSearch
}

func newRoundSearch(whole *wholeSearch) *roundSearch {
	// While the parts have their own search, that of the whole works mostly on the head.
	whole.tailShare = 0.2
	whole.penalties = penalties{}
	return &roundSearch{whole: whole, parts: newPartSearch(whole.run, whole.edits)}
}

func searchInRounds(ctx context.Context, whole *wholeSearch) error {
	r := newRoundSearch(whole)
	if err := r.start(ctx); err != nil {
		return err
	}
	for trials := firstRound; ; trials = min(growth*trials, longestRound) {
		if err := r.repair(ctx); err != nil {
			return err
		}
		before := r.whole.plan.cost
		if err := r.round(ctx, trials); err != nil {
			return err
		}
		if trials < longestRound || before-r.whole.plan.cost >= plateauGain*math.Abs(before) {
			continue
		}
		if err := r.sidestep(ctx); err != nil {
			return err
		}
	}
}

// start finds a plan, and gives its parts their first sequences.
func (r *roundSearch) start(ctx context.Context) error {
	var choices *portfolio
	r.whole.starts, choices = findPortfolio(r.whole.run.Space(), r.whole.edits.wholeOnly)
	starts := r.whole.starts
	if choices != nil {
		r.parts.tails = choices.tails
		if choices.isShorterThan(starts[0]) {
			// It would cost as much as the whole portfolio. It is tried if the portfolio breaks a guard.
			r.whole.starts = starts[1:]
		}
	}
	r.decisions = newDecisionSearch(r.whole.run, r.parts.tails)
	given, err := r.whole.startFromBest(ctx)
	r.whole.starts = starts
	switch {
	case err != nil:
		return err
	case len(given) > 0:
		return r.resume(ctx, given, choices)
	case choices != nil:
		return r.startFromPortfolio(ctx, choices)
	}
	return r.startFromPlan(ctx)
}

// startFromPlan improves the whole's plan before the parts come to depend on it.
func (r *roundSearch) startFromPlan(ctx context.Context) error {
	if err := r.whole.shorten(ctx); err != nil {
		return err
	}
	if err := r.whole.search(ctx, r.wholeTrials(), math.MaxInt); err != nil {
		return err
	}
	return r.searchParts(ctx, repairRound)
}

// resume goes on from an earlier winner, which has been shortened already, and has given its
// parts their sequences. The portfolio, which may be nil, serves the parts that are new or have changed.
func (r *roundSearch) resume(ctx context.Context, given map[string][]string, choices *portfolio) error {
	p := &r.whole.plan
	p.parts = given
	if choices != nil {
		p.tail = choices.plan.tail
		*p = p.anchoredAt(choices.plan, r.whole.run.Space())
	}
	r.whole.fillSweep()
	return r.searchParts(ctx, firstRound)
}

// startFromPortfolio moves the search to the portfolio's plan, unless the best start is still better when
// each part has the best of the tails. Such starts are short already, so they are not pruned.
func (r *roundSearch) startFromPortfolio(ctx context.Context, choices *portfolio) error {
	best := r.whole.plan
	plans, err := r.whole.evaluate(ctx, []plan{choices.plan})
	if err != nil {
		return err
	}
	if math.IsInf(plans[0].cost, 1) {
		return r.startFromPlan(ctx)
	}
	r.whole.plan = choices.plan.anchoredAt(choices.plan, r.whole.run.Space())
	if err := r.searchParts(ctx, len(choices.tails)); err != nil {
		return err
	}
	if faultyParts(r.parts.together) != nil {
		if err := r.repairParts(ctx); err != nil {
			return err
		}
	}
	if r.whole.penalties.cost(r.parts.together) > best.cost {
		r.whole.plan = best
		return r.startFromPlan(ctx)
	}
	r.whole.fillSweep()
	return nil
}

func (r *roundSearch) round(ctx context.Context, trials int) error {
	if err := r.decide(ctx, trials); err != nil {
		return err
	}
	if err := r.whole.search(ctx, r.wholeTrials(), r.mostForWhole()); err != nil {
		return err
	}
	return r.searchParts(ctx, trials)
}

// decide is the turn of the decisions, in a round of so many trials for the parts.
func (r *roundSearch) decide(ctx context.Context, trials int) error {
	decided, changed, err := r.decisions.search(ctx, r.whole.plan, trials/2)
	if err != nil || !changed {
		return err
	}
	return r.adopt(ctx, decided, len(r.parts.tails)+trials/8)
}

func (r *roundSearch) wholeTrials() int {
	return max(1, wholeRound*manyParts/max(manyParts, len(r.parts.names)))
}

// mostForWhole lets a turn of the whole fill its last batch, unless its trials are costly.
func (r *roundSearch) mostForWhole() int {
	if len(r.parts.names) > manyParts {
		return r.wholeTrials()
	}
	return math.MaxInt
}

// searchParts climbs under the whole's plan, and gives that the parts' bests.
func (r *roundSearch) searchParts(ctx context.Context, trials int) error {
	if err := r.parts.search(ctx, r.whole.plan, trials); err != nil {
		return err
	}
	r.takeBests()
	return nil
}

func (r *roundSearch) takeBests() {
	r.whole.plan.parts = r.parts.together.Point.Parts
	r.whole.plan = r.whole.plan.scored(r.parts.together, r.whole.penalties)
}

// sidestep leaves a plateau. The parts' sequences have come to suit the plan, so no move of the whole
// can beat it at once. It takes one that lost little.
func (r *roundSearch) sidestep(ctx context.Context) error {
	other, ok := r.whole.takeRunnerUp()
	if !ok {
		return nil
	}
	return r.adopt(ctx, other, longestRound/2)
}

// adopt lets the parts adapt to another plan for so many trials, and goes back if they fall short.
func (r *roundSearch) adopt(ctx context.Context, other plan, trials int) error {
	plan, parts := r.whole.plan, *r.parts
	parts.climbers = maps.Clone(parts.climbers)
	r.whole.plan = other
	if err := r.searchParts(ctx, trials); err != nil {
		return err
	}
	if r.whole.plan.cost > plan.cost {
		r.whole.plan = plan
		*r.parts = parts
	}
	return nil
}
