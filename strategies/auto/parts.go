package auto

import (
	"context"
	"maps"
	"math"
	"slices"

	"github.com/attune/attune/core"
)

// A partSearch has a climber for each part. One trial holds a candidate of each
// climber, and tells each its own cost.
type partSearch struct {
	run      core.Run
	edits    *editor
	batch    int
	climbers map[string]*climber
	// plan gives the head and the parameters, and names lists its parts.
	plan  plan
	names []string
	// together is the last trial of all their bests.
	together core.Trial
}

// search climbs for about so many trials, from the end of a plan's head. It ends early if some
// parts cannot be kept from breaking a guard, and returns their names.
func (s *partSearch) search(ctx context.Context, p plan, trials int) (faulty []string, err error) {
	if err := s.rebase(ctx, p); err != nil {
		return nil, err
	}
	for spent, combinedAt := 0, 0; spent < trials; spent += s.batch {
		busy, err := s.step(ctx)
		if err != nil {
			return nil, err
		}
		// The bests of the parts are a trial only once they are tried together.
		last := !busy || spent+s.batch >= trials || s.run.Remaining() <= s.batch
		if last || spent-combinedAt >= 8+spent/10 {
			faulty, err = s.combine(ctx)
			if err != nil {
				return nil, err
			}
			combinedAt = spent
		}
		if !busy || faulty != nil && combinedAt >= s.repairTrials() {
			break
		}
	}
	return faulty, nil
}

// repairTrials is how many the parts get to stop breaking a guard. It is more where [partSearch.movers]
// makes them quick.
func (s *partSearch) repairTrials() int {
	if len(s.names) > manyParts {
		return quickRepairRound
	}
	return repairRound
}

// combine tries the bests of all parts together, and returns the parts that break a guard.
// Two bests may do so together though neither does alone, so it first takes back what
// the faulty parts have gained since they last passed, the smallest gain first.
func (s *partSearch) combine(ctx context.Context) (faulty []string, err error) {
	for {
		trials, err := s.run.Evaluate(ctx, s.point(func(c *climber) []string { return c.best.sequence }))
		if err != nil {
			return nil, err
		}
		s.together = trials[0]
		faulty = faultyParts(trials[0])
		var least *climber
		for _, name := range faulty {
			if c := s.climbers[name]; c.canRevert() && (least == nil || c.gain() < least.gain()) {
				least = c
			}
		}
		if least == nil {
			break
		}
		least.best = least.lastSafe
		least.current = least.lastSafe
	}
	for _, name := range s.names {
		c := s.climbers[name]
		if slices.Contains(faulty, name) || math.IsInf(c.best.cost, 1) {
			c.best.cost = resultOf(s.together, name).cost
			c.current = c.best
		}
		c.lastSafe = c.best
	}
	return faulty, nil
}

func (s *partSearch) point(sequence func(*climber) []string) core.Point {
	p := core.Point{Sequence: s.plan.head, Params: s.plan.params, Parts: map[string][]string{}}
	for _, name := range s.names {
		p.Parts[name] = sequence(s.climbers[name])
	}
	return p
}

// rebase starts each climber from the plan's tail or from its own best so far,
// whichever suits the new head better.
func (s *partSearch) rebase(ctx context.Context, p plan) error {
	whole, err := s.run.Evaluate(ctx, p.point())
	if err != nil {
		return err
	}
	sameParams := maps.Equal(p.params, s.plan.params)
	s.plan = p
	s.names = nil
	for _, part := range whole[0].Parts {
		s.names = append(s.names, part.Name)
		if s.climbers[part.Name] == nil {
			s.climbers[part.Name] = &climber{best: candidate{sequence: p.tail}}
		}
	}
	trials, err := s.run.Evaluate(ctx,
		s.point(func(c *climber) []string { return c.best.sequence }),
		s.point(func(*climber) []string { return p.tail }))
	if err != nil {
		return err
	}
	for _, name := range s.names {
		c := s.climbers[name]
		kept := resultOf(trials[0], name)
		plain := resultOf(trials[1], name)
		if !sameParams || len(kept.trace) == 0 || kept.trace[0] != c.start {
			c.restart(kept)
		}
		c.consider(plain)
	}
	if len(faultyParts(trials[1])) == 0 {
		return nil
	}
	return s.tryStarts(ctx)
}

// tryStarts gives each part that has no working sequence those of the starts. The first is the
// baseline's, whose code is the likeliest to keep the guards.
func (s *partSearch) tryStarts(ctx context.Context) error {
	for _, start := range s.run.Space().Starts {
		sequence := slices.DeleteFunc(slices.Clone(start.Sequence), func(phase string) bool {
			return s.edits.wholeOnly[phase]
		})
		needed := false
		point := s.point(func(c *climber) []string {
			if !math.IsInf(c.best.cost, 1) {
				return c.best.sequence
			}
			needed = true
			return sequence
		})
		if !needed {
			break
		}
		trials, err := s.run.Evaluate(ctx, point)
		if err != nil {
			return err
		}
		for _, name := range s.names {
			s.climbers[name].consider(resultOf(trials[0], name))
		}
	}
	return nil
}

// step tries a batch, and reports whether any climber had something to try.
func (s *partSearch) step(ctx context.Context) (busy bool, err error) {
	// The last trial of the budget is kept for the bests.
	points := make([]core.Point, max(1, min(s.batch, s.run.Remaining()-1)))
	inserted := make([]map[string][]string, len(points))
	for i := range points {
		points[i] = s.point(func(c *climber) []string { return c.best.sequence })
		inserted[i] = map[string][]string{}
		for _, name := range s.movers() {
			donor := s.climbers[s.names[s.run.Rand().IntN(len(s.names))]].best.sequence
			if sequence, phases, ok := s.climbers[name].propose(s.edits, donor); ok {
				points[i].Parts[name] = sequence
				inserted[i][name] = phases
				busy = true
			}
		}
	}
	if !busy {
		return false, nil
	}
	trials, err := s.run.Evaluate(ctx, points...)
	if err != nil {
		return false, err
	}
	for _, name := range s.names {
		c := s.climbers[name]
		var results []candidate
		for i, t := range trials {
			if phases, ok := inserted[i][name]; ok {
				result := resultOf(t, name)
				s.edits.learn(phases, result.active(), result.cost < c.current.cost)
				results = append(results, result)
			}
		}
		c.advance(results, s.run.Rand())
	}
	return true, nil
}

// movers names the parts that are to try something new. While some break a guard, no trial can win,
// and one that changes only those is much quicker.
func (s *partSearch) movers() []string {
	faulty := faultyParts(s.together)
	if len(s.names) > manyParts && faulty != nil {
		return faulty
	}
	return s.names
}

// resultOf returns what a trial says of one part.
func resultOf(t core.Trial, name string) candidate {
	c := candidate{sequence: t.Point.Parts[name], cost: math.Inf(1)}
	if i := slices.IndexFunc(t.Parts, func(p core.Part) bool { return p.Name == name }); i >= 0 {
		c.trace = t.Parts[i].Trace
		c.cost = t.Parts[i].Cost
	}
	return c
}
