package core

import (
	"context"
	"slices"
)

// The trials in this file are not the strategy's: they cost no budget and are
// not counted.

func (s *search) try(ctx context.Context, p Point) (Trial, error) {
	j := newJob(s.space.normal(p))
	err := s.batch(ctx, []*job{j}, func() bool { return true })
	return j.Trial, err
}

// prefer returns the trial of p, unless best costs less.
func (s *search) prefer(ctx context.Context, best Trial, p Point) (Trial, error) {
	t, err := s.try(ctx, p)
	if err != nil || t.Cost > best.Cost {
		return best, err
	}
	return t, nil
}

// withoutDormant returns the point of t without what had no effect.
func withoutDormant(t Trial) Point {
	p := Point{Sequence: t.Trace.ActiveOnly(t.Point.Sequence), Parts: map[string][]string{}, Params: t.Point.Params}
	for _, part := range t.Parts {
		if active := part.Trace.ActiveOnly(t.Point.Parts[part.Name]); len(active) > 0 {
			p.Parts[part.Name] = active
		}
	}
	return p
}

// reduce cuts a trial down to the phases that matter: it drops each phase, from
// the last to the first, whose loss costs nothing. If ctx ends, it returns what
// it has.
func (s *search) reduce(ctx context.Context, best Trial) (Trial, error) {
	if len(s.space.Phases) == 0 || s.site.HeldOut {
		return best, nil
	}
	best, err := s.prefer(ctx, best, withoutDormant(best))
	if err == nil {
		best, err = s.reduceParts(ctx, best)
	}
	for i := len(best.Point.Sequence) - 1; i >= 0 && err == nil; i-- {
		p := best.Point.Clone()
		p.Sequence = slices.Delete(p.Sequence, i, i+1)
		best, err = s.prefer(ctx, best, p)
	}
	if err == nil {
		best, err = s.prefer(ctx, best, withoutDormant(best))
	}
	if ctx.Err() != nil {
		return best, nil
	}
	return best, err
}

// reduceParts drops one phase of every part in each build.
func (s *search) reduceParts(ctx context.Context, best Trial) (Trial, error) {
	kept := best.Point.Clone()
	longest := 0
	for _, sequence := range kept.Parts {
		longest = max(longest, len(sequence))
	}
	for i := longest - 1; i >= 0; i-- {
		p := kept.Clone()
		for name, sequence := range p.Parts {
			if i < len(sequence) {
				p.Parts[name] = slices.Delete(sequence, i, i+1)
			}
		}
		t, err := s.try(ctx, p)
		if err != nil {
			return best, err
		}
		for j, part := range t.Parts {
			if t.Failure == nil && part.Cost <= best.Parts[j].Cost && len(kept.Parts[part.Name]) > i {
				kept.Parts[part.Name] = p.Parts[part.Name]
			}
		}
	}
	return s.prefer(ctx, best, kept)
}
