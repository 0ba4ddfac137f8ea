package auto

import (
	"context"
	"slices"

	"github.com/attune/attune/core"
)

// revise goes on from an earlier winner, and changes only some of its parts, and the decisions that are about
// those. It ends when a longest round gains nothing. If the winner cannot be mended so, all is searched.
func revise(ctx context.Context, whole *wholeSearch, revision core.Revision) error {
	r := newRoundSearch(whole)
	_, choices := findPortfolio(whole.run.Space(), whole.edits.wholeOnly)
	if choices != nil {
		r.parts.tails = choices.tails
	}
	r.parts.isOpen = func(part string) bool { return slices.Contains(revision.Parts, part) }
	r.decisions = newDecisionSearch(whole.run, r.parts.tails)
	r.decisions.isOpen = r.parts.isOpen
	winner := revision.Winner
	whole.plan = plan{head: winner.Sequence, params: winner.Params}
	if err := r.resume(ctx, winner.Parts, choices); err != nil {
		return err
	}
	if len(winner.Parts) == 0 || r.parts.together.Failure != nil {
		return searchInRounds(ctx, whole)
	}
	for trials := firstRound; ; trials = min(growth*trials, longestRound) {
		before := whole.plan.cost
		if err := r.decide(ctx, trials); err != nil {
			return err
		}
		if err := r.searchParts(ctx, trials); err != nil || trials == longestRound && whole.plan.cost >= before {
			return err
		}
	}
}
