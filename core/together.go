package core

import (
	"context"
	"errors"
	"slices"
)

// check tests choices as one whole. The targets that they leave out are baselines.
func (s *session) check(ctx context.Context, choices []Choice) error {
	if !s.Description.Checks {
		_, err := rebuild(ctx, s.Workers[0], choices)
		return err
	}
	if checker, ok := s.Workers[0].(Checker); ok {
		return checker.Check(ctx, choices)
	}
	return errors.New("the evaluator says that it checks, but has no method Check")
}

// checkTogether tests the winners as one program: each was at most checked beside
// the baselines of the others. If they fail, it finds by halves the winners that
// break the program, and gives their targets the baseline back.
func (s *session) checkTogether(ctx context.Context, searches []*search) error {
	winners := slices.DeleteFunc(slices.Clone(searches), func(run *search) bool { return run.result.Best == nil || run.result.Best.Point == nil })
	if !s.Description.Checks && (!s.Description.Runs || len(winners) < 2) {
		return nil
	}
	var (
		admitted []Choice
		admit    func(winners []*search) error
	)
	admit = func(winners []*search) error {
		together := slices.Clone(admitted)
		for _, run := range winners {
			together = append(together, Choice{run.target, run.result.Best.Point})
		}
		err := s.check(ctx, together)
		failure, failed := errors.AsType[*Failure](err)
		switch half := len(winners) / 2; {
		case !failed || len(winners) == 0:
			admitted = together
			return err
		case half == 0:
			run, p := winners[0], *winners[0].result.Best.Point
			run.lane = laneOf(s.Workers[0])
			run.result.Best = run.site.fallback
			run.result.Race = nil // It was the race of the winner that is now rejected.
			return run.reject(ctx, p, failure)
		default:
			if err := admit(winners[:half]); err != nil {
				return err
			}
			return admit(winners[half:])
		}
	}
	return admit(winners)
}
