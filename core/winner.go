package core

import (
	"context"
	"errors"
	"maps"
)

// crown makes the best finalist that can be built again the target's winner,
// if it beats the baseline. Finalists are reduced until hurry ends.
func (s *search) crown(ctx, hurry context.Context) error {
	rejected := map[Hash]bool{}
	for _, finalist := range s.finalists {
		reduced, err := s.reduce(hurry, finalist)
		if err != nil {
			return err
		}
		for _, form := range []Trial{reduced, finalist} {
			p := withoutDormant(form)
			if rejected[p.Hash()] {
				continue
			}
			metrics, err := s.confirm(ctx, p, form.code)
			failure, failed := errors.AsType[*Failure](err)
			if err != nil && !failed {
				return err
			}
			isReplayed := s.replayed[finalist.Point.Hash()]
			if !failed {
				cost, _ := s.scorer.cost(metrics)
				s.result.Unsteady = !s.result.Exported && cost != form.Cost
				if s.result.Unsteady && isReplayed {
					return errStale
				}
				if cost < s.costToBeat() {
					s.result.Best = &Score{Objective: s.scorer.Value(cost), Metrics: metrics, Point: &p}
				}
				return nil
			}
			if isReplayed && contradictsTrial(failure) {
				return errStale
			}
			rejected[p.Hash()] = true
			if err := s.reject(ctx, p, failure); err != nil {
				return err
			}
		}
	}
	return nil
}

func (s *search) reject(ctx context.Context, p Point, failure *Failure) error {
	rejected := *failure
	rejected.Message = "a finalist was rejected: " + rejected.Message
	return s.noteFailure(ctx, p, &rejected)
}

// confirm builds p from scratch, and once more as the user will. The metrics
// of that last build are the ones reported.
func (s *search) confirm(ctx context.Context, p Point, code Hash) (Metrics, error) {
	key := HashOf(p.Hash().String(), code.String())
	if metrics, done := s.confirmed[key]; done {
		return metrics, nil
	}
	worker, err := s.lane.take(ctx)
	if err != nil {
		return nil, err
	}
	defer s.lane.give(worker)
	// A winner's times are reported even if the objective does not use them.
	o, err := s.uncached(ctx, worker, Request{Target: s.target, Point: p, Fresh: true, Timing: len(s.noisy) > 0})
	if err != nil {
		return nil, err
	}
	t := s.score(p, o)
	if t.Failure != nil {
		return nil, t.Failure
	}
	if t.code != code && !code.IsZero() {
		return nil, &Failure{Cause: CauseUnstable, Message: "a second build gave different code"}
	}
	release, err := s.timer.quiet(ctx, worker)
	if err != nil {
		return nil, err
	}
	defer release()
	shipped, err := rebuild(ctx, worker, []Choice{{s.target, &p}})
	if len(shipped) > 0 {
		maps.Copy(t.Metrics, shipped[0])
		s.result.Exported = true
	}
	if _, failure := s.scorer.cost(t.Metrics); failure != nil && err == nil {
		return nil, failure
	} else if err == nil {
		s.confirmed[key] = t.Metrics
	}
	return t.Metrics, err
}

// rebuild returns nothing for an evaluator that has no export.
func rebuild(ctx context.Context, worker Evaluator, choices []Choice) ([]Metrics, error) {
	exporter, ok := worker.(Exporter)
	if !ok {
		return nil, nil
	}
	metrics, err := exporter.Rebuild(ctx, choices)
	if errors.Is(err, errors.ErrUnsupported) {
		return nil, nil
	}
	return metrics, err
}
