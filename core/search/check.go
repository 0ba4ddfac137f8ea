package search

import (
	"context"
	"errors"
	"slices"

	"github.com/attune/attune/core/eval"
	"github.com/attune/attune/core/search/internal/pipeline"
	"github.com/attune/attune/core/usage"
)

// A finalChecker tests the winners of all targets as one program. Until then, each was
// at most checked beside the baselines of the others.
type finalChecker struct {
	evaluator   eval.Evaluator
	description *eval.Description
	// image is nil unless the evaluator has one.
	image  *imageJudge
	notify func(sentence string)
}

// newFinalChecker makes sure, before the search, that the evaluator's check can pass at all.
func newFinalChecker(ctx context.Context, config Config) (c finalChecker, err error) {
	c = finalChecker{evaluator: config.Workers[0], description: config.Description, notify: config.Notify}
	if c.description.HasImage {
		c.image, err = newImageJudge(ctx, config)
		return c, err
	}
	if !c.description.Checks {
		return c, nil
	}
	if err := c.check(ctx, nil); err != nil {
		return c, baselineFailsCheck(err)
	}
	return c, nil
}

func baselineFailsCheck(err error) error {
	return usage.KeyErrorf("evaluator.check", "fails on the baseline: %v", err)
}

// checkWinners gives the baseline back to each target whose winner breaks the program.
func (c finalChecker) checkWinners(ctx context.Context, searches []*targetSearch) error {
	var winners []*targetSearch
	for _, s := range searches {
		if best := s.log.result.Best; best != nil && best.Point != nil {
			winners = append(winners, s)
		}
	}
	runTogether := c.description.Runs && len(winners) > 1
	if c.image != nil && winners == nil || c.image == nil && !c.description.Checks && !runTogether {
		return nil
	}
	if c.image != nil && c.notify != nil {
		c.notify("Building " + c.image.baseline.Name + " with the winners.")
	}
	_, err := c.bisect(ctx, nil, winners)
	return err
}

// bisect tests winners beside those that have passed, and on a failure each half in turn.
// It returns all that have passed by then.
func (c finalChecker) bisect(
	ctx context.Context, passed []eval.Choice, winners []*targetSearch,
) ([]eval.Choice, error) {
	together := slices.Clone(passed)
	for _, s := range winners {
		together = append(together, eval.Choice{Target: s.target.Name, Point: s.log.result.Best.Point})
	}
	err := c.check(ctx, together)
	failure, failed := errors.AsType[*eval.Failure](err)
	if !failed || len(winners) == 0 {
		return together, err
	}
	if len(winners) == 1 {
		if c.image != nil {
			c.image.noteRejection(winners[0].target.Name, failure)
		}
		winners[0].setEvaluators(pipeline.NewEvaluatorGroup(c.evaluator))
		return passed, winners[0].selector.withdrawWinner(ctx, failure)
	}
	half := len(winners) / 2
	passed, err = c.bisect(ctx, passed, winners[:half])
	if err != nil {
		return nil, err
	}
	return c.bisect(ctx, passed, winners[half:])
}

// check tests choices as one whole. The targets that they leave out are baselines.
func (c finalChecker) check(ctx context.Context, choices []eval.Choice) error {
	if c.image != nil {
		return c.image.accept(ctx, choices)
	}
	if !c.description.Checks {
		_, err := rebuild(ctx, c.evaluator, choices)
		return err
	}
	checker, ok := c.evaluator.(eval.Checker)
	if !ok {
		return errors.New("the evaluator says that it checks, but has no method Check")
	}
	return checker.Check(ctx, choices)
}
