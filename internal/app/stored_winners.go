package app

import (
	"context"
	"errors"
	"fmt"

	"github.com/attune/attune/core"
	"github.com/attune/attune/core/store"
)

// storedWinners returns those that still hold for a problem. A target without one gets its baseline.
func storedWinners(ctx context.Context, console Console, p *openProblem, s *store.Store) (selection, error) {
	var (
		selected selection
		untuned  []string
	)
	targets := p.description.Targets
	for i, target := range targets {
		winner, err := s.Winner(&targets[i], p.Objective)
		if err != nil {
			return selected, err
		}
		choice := core.Choice{Target: target.Name, Point: pointOf(winner)}
		if winner == nil {
			untuned = append(untuned, target.Name)
		} else if winner.Unjudged {
			choice, err = rebuildOldWinner(ctx, console, p, choice, winner.Metrics)
			if err != nil {
				return selected, err
			}
		}
		selected.choices = append(selected.choices, choice)
	}
	if len(untuned) == len(targets) {
		return selected, explainNoWinner(p, s)
	}
	for _, name := range untuned {
		console.say("%s has not been tuned as it is now, and is exported as the baseline.", name)
	}
	var err error
	selected.shared, err = s.Shared(targets, p.Objective)
	return selected, err
}

// explainNoWinner returns the error for a store that has none for any target.
func explainNoWinner(p *openProblem, s *store.Store) error {
	for i := range p.description.Targets {
		why, err := s.WhyNoWinner(&p.description.Targets[i], p.Objective)
		if err != nil {
			return err
		}
		if why != "" {
			const format = "store %s has no winner for this problem as it is now: %s; use 'attune run' again"
			return fmt.Errorf(format, s.Path(), why)
		}
	}
	return fmt.Errorf("store %s has no winner for this problem; use 'attune run' first, "+
		"and again after changing a source, a flag or a tool", s.Path())
}

// rebuildOldWinner holds a stored winner to today's rules. It returns the baseline in its place
// if the evaluator now rejects it, or builds something other than what was measured.
func rebuildOldWinner(
	ctx context.Context, console Console, p *openProblem, choice core.Choice, stored core.Metrics,
) (core.Choice, error) {
	const notice = "%s is exported as the baseline, since its stored winner %s. Tune it again."
	baseline := core.Choice{Target: choice.Target}
	rebuilt, err := p.evaluator.Rebuild(ctx, []core.Choice{choice})
	if failure, ok := errors.AsType[*core.Failure](err); ok {
		console.say(notice, choice.Target, "is rejected: "+failure.Message)
		return baseline, nil
	}
	if err != nil {
		return choice, err
	}
	for name, value := range rebuilt[0] {
		if was, known := stored[name]; known && was != value {
			console.say(notice, choice.Target, "now builds to other code")
			return baseline, nil
		}
	}
	return choice, nil
}
