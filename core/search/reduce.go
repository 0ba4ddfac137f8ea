package search

import (
	"context"
	"slices"

	"github.com/attune/attune/core/eval"
	"github.com/attune/attune/core/search/internal/pipeline"
	"github.com/attune/attune/core/space"
)

// A reducer cuts a finalist down to the phases or switches that matter. Its trials are not the
// strategy's: they cost no budget and are not counted.
type reducer struct {
	target   *targetState
	pipeline *pipeline.Pipeline
}

// reduce drops each phase whose loss costs nothing. If ctx ends, it returns what it has.
func (r reducer) reduce(ctx context.Context, best pipeline.Trial) (pipeline.Trial, error) {
	if !isReducible(r.target.space) || r.target.HeldOut {
		return best, nil
	}
	steps := []func(context.Context, pipeline.Trial) (pipeline.Trial, error){
		r.dropDormant, r.reduceParts, r.reduceSequence, r.dropDormant,
	}
	if r.target.space.Revision != nil {
		steps = slices.Delete(steps, 2, 3) // All parts depend on the whole's sequence.
	}
	if len(r.target.space.Phases) == 0 {
		steps = append(steps[:0], r.reduceParts, r.reduceParams)
	}
	for _, step := range steps {
		var err error
		best, err = step(ctx, best)
		if err != nil && ctx.Err() == nil {
			return best, err
		}
		if err != nil {
			break
		}
	}
	return best, nil
}

// isReducible is true of a space of switches too, whose winner is told by what it changes of the start.
func isReducible(s *space.Space) bool {
	return len(s.Phases) > 0 || s.HasManyParams()
}

// reduceParams gives each parameter its value at the start back, where that costs nothing.
func (r reducer) reduceParams(ctx context.Context, best pipeline.Trial) (pipeline.Trial, error) {
	s := r.target.space
	for _, param := range slices.Backward(s.Params) {
		p := best.Point.Clone()
		p.Params[param.Name] = s.Start.Params[param.Name]
		if len(s.Def().Starts) == 0 || p.Params[param.Name] == best.Point.Params[param.Name] || s.Check(p) != nil {
			continue
		}
		var err error
		best, err = r.prefer(ctx, best, p)
		if err != nil {
			return best, err
		}
	}
	return best, nil
}

func (r reducer) dropDormant(ctx context.Context, best pipeline.Trial) (pipeline.Trial, error) {
	return r.prefer(ctx, best, withoutDormant(best.Trial))
}

// reduceSequence tries without each phase of the whole, from the last to the first.
func (r reducer) reduceSequence(ctx context.Context, best pipeline.Trial) (pipeline.Trial, error) {
	for i := len(best.Point.Sequence) - 1; i >= 0; i-- {
		// Each decision has gained in a trial of its own, and there may be hundreds.
		isIt := func(d space.Decision) bool { return d.Phase == best.Point.Sequence[i] }
		if slices.ContainsFunc(r.target.space.Decisions, isIt) {
			continue
		}
		p := best.Point.Clone()
		p.Sequence = slices.Delete(p.Sequence, i, i+1)
		var err error
		best, err = r.prefer(ctx, best, p)
		if err != nil {
			return best, err
		}
	}
	return best, nil
}

// reduceParts does the same for the parts, with one phase of every part in each build.
func (r reducer) reduceParts(ctx context.Context, best pipeline.Trial) (pipeline.Trial, error) {
	kept := best.Point.Clone()
	longest := 0
	for _, sequence := range kept.Parts {
		longest = max(longest, len(sequence))
	}
	costs := map[string]float64{}
	for _, part := range best.Parts {
		costs[part.Name] = part.Cost
	}
	for i := longest - 1; i >= 0; i-- {
		p := kept.Clone()
		for name, sequence := range p.Parts {
			if i < len(sequence) && r.mayChange(name) {
				p.Parts[name] = slices.Delete(sequence, i, i+1)
			}
		}
		t, err := r.try(ctx, p)
		if err != nil {
			return best, err
		}
		for _, part := range t.Parts {
			if t.Failure == nil && part.Cost <= costs[part.Name] && len(kept.Parts[part.Name]) > i {
				kept.Parts[part.Name] = p.Parts[part.Name]
			}
		}
	}
	return r.prefer(ctx, best, kept)
}

func (r reducer) mayChange(part string) bool {
	revision := r.target.space.Revision
	return revision == nil || slices.Contains(revision.Parts, part)
}

// prefer returns the trial of p, unless best costs less.
func (r reducer) prefer(ctx context.Context, best pipeline.Trial, p space.Point) (pipeline.Trial, error) {
	t, err := r.try(ctx, p)
	if err != nil || t.Cost > best.Cost {
		return best, err
	}
	return t, nil
}

func (r reducer) try(ctx context.Context, p space.Point) (pipeline.Trial, error) {
	return r.pipeline.Try(ctx, r.target.space.Normalize(p))
}

// withoutDormant returns the point of t without what had no effect.
func withoutDormant(t eval.Trial) space.Point {
	p := space.Point{Sequence: t.Trace.ActiveOnly(t.Point.Sequence), Parts: map[string][]string{}, Params: t.Point.Params}
	for _, part := range t.Parts {
		if active := part.Trace.ActiveOnly(t.Point.Parts[part.Name]); len(active) > 0 {
			p.Parts[part.Name] = active
		}
	}
	return p
}
