package auto

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/attune/attune/core"
)

// settle takes the trial of all parts' bests. Two bests may break a guard together though neither
// does alone, so it takes back what the faulty parts have gained since they last passed.
func (s *partSearch) settle(ctx context.Context, together core.Trial) (err error) {
	for suspects := s.suspectsOf(together); len(suspects) > 0; suspects = s.suspectsOf(together) {
		together, err = s.revertFewest(ctx, suspects)
		if err != nil {
			return err
		}
	}
	s.together = together
	for _, part := range together.Parts {
		c := s.climbers[part.Name]
		switch {
		case c == nil || together.Failure != nil && together.Unguarded == nil:
			continue // The trial says nothing of single parts.
		case !resultOf(together, part).works():
			s.giveUpBest(c, resultOf(together, part))
		case !c.best.works():
			c.consider(resultOf(together, part))
		default:
			// A part's cost may depend a little on the others.
			c.best.cost = part.Cost
		}
		c.lastSafe = c.best
	}
	return nil
}

// giveUpBest is for a part that is at fault, and has nothing to go back to.
func (s *partSearch) giveUpBest(c *climber, result candidate) {
	c.fallBackTo(candidate{sequence: result.sequence, cost: result.cost})
	if len(c.queue) == 0 && !c.hasFallbacks {
		c.queue = s.fallbacks
		c.hasFallbacks = true
	}
}

// suspectsOf names the parts that may have made a trial fail, and can go back. The smallest gain is first.
func (s *partSearch) suspectsOf(t core.Trial) []string {
	names := faultyParts(t)
	if t.Failure != nil && names == nil {
		names = slices.Clone(s.names)
	}
	names = slices.DeleteFunc(names, func(name string) bool { return s.climbers[name] == nil || !s.climbers[name].canRevert() })
	slices.SortStableFunc(names, func(a, b string) int { return cmp.Compare(s.climbers[a].gain(), s.climbers[b].gain()) })
	return names
}

// revertFewest tries the bests with the first 1, 2, 4 and so on of some parts as they last passed. It keeps
// the first of those trials that passes, or else the last.
func (s *partSearch) revertFewest(ctx context.Context, suspects []string) (core.Trial, error) {
	var counts []int
	for count := 1; count < len(suspects); count *= 2 {
		counts = append(counts, count)
	}
	counts = append(counts, len(suspects))
	bests := s.bests()
	points := make([]core.Point, len(counts))
	for i, count := range counts {
		points[i] = bests
		points[i].Parts = maps.Clone(bests.Parts)
		for _, name := range suspects[:count] {
			points[i].Parts[name] = s.climbers[name].lastSafe.sequence
		}
	}
	trials, err := s.run.Evaluate(ctx, points...)
	if err != nil {
		return core.Trial{}, err
	}
	kept := slices.IndexFunc(trials, func(t core.Trial) bool { return t.Failure == nil })
	if kept < 0 {
		kept = len(trials) - 1
	}
	for _, name := range suspects[:counts[kept]] {
		s.climbers[name].fallBackTo(s.climbers[name].lastSafe)
	}
	return trials[kept], nil
}
