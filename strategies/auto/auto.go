// Package auto is the default strategy. On sequences it is a local search from
// the baseline's own, which takes turns between the whole target and its parts.
// On parameters it is a local search of a Gaussian process, and on many switches it screens those in groups.
package auto

import (
	"context"

	"github.com/attune/attune/core"
	"github.com/attune/attune/strategies/auto/internal/screening"
	"github.com/attune/attune/strategies/auto/internal/surrogate"
)

// Strategy holds the options.
type Strategy struct {
	Parts bool `json:"parts" doc:"Give each part, such as a function, a sequence or switches of its own."`
	Batch int  `json:"batch" min:"1" max:"1000" doc:"Points tried at once at first, and so the workers that one target can use. In a long run it grows to 64 on sequences, and to 32 on parameters."`
}

// New returns the default options.
func New() *Strategy { return &Strategy{Parts: true, Batch: 4} }

// SearchesFronts implements [core.FrontStrategy].
func (*Strategy) SearchesFronts() bool { return true }

// Search implements [core.Strategy]. No step depends on the budget: a search that is cut short
// has still worked on all levels, and a larger budget replays a smaller one before it goes on.
func (s *Strategy) Search(ctx context.Context, run core.Run) error {
	if revision := run.Space().Revision; revision != nil && revision.Parts == nil {
		if trials, err := run.Evaluate(ctx, revision.Winner); err != nil || trials[0].Failure == nil {
			return err
		}
	}
	switch {
	case run.Space().MaxLength == 0 && !screening.Suits(run.Space()):
		return surrogate.Search(ctx, run, s.Batch)
	case run.Objectives() > 1:
		return core.SearchWeightedSums(ctx, run, s)
	case run.Space().MaxLength == 0:
		return screening.Search(ctx, run, s.Batch, s.Parts)
	}
	paced := &pacedRun{Run: run, narrowest: s.Batch, budget: run.Remaining()}
	whole := &wholeSearch{run: paced, edits: newEditor(run), starts: run.Space().Starts}
	if revision := run.Space().Revision; revision != nil && revision.Parts != nil {
		return revise(ctx, whole, *revision)
	}
	if s.Parts && run.Space().HasParts {
		return searchInRounds(ctx, whole)
	}
	return searchWhole(ctx, whole)
}

// searchWhole gives no part a sequence of its own.
func searchWhole(ctx context.Context, whole *wholeSearch) error {
	whole.tailShare = 0.1
	_, err := whole.startFromBest(ctx)
	if err == nil && whole.run.Space().HasParts {
		// The tail's phases are the quickest to try.
		whole.tailShare = 0.8
		err = whole.shorten(ctx)
	}
	for err == nil {
		err = whole.step(ctx, whole.run.batch())
	}
	return err
}
