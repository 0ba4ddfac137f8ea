package auto

import (
	"context"
	"maps"
	"math"
	"slices"

	"github.com/attune/attune/core"
)

// A partSearch has a climber for each part. One trial holds a candidate of many
// climbers, and tells each its own cost.
type partSearch struct {
	run   *pacedRun
	edits *editor
	// tails are sequences that every part is to try, and fallbacks those for a part that none of them suits.
	tails, fallbacks [][]string
	climbers         map[string]*climber
	// isOpen says which parts may change, beside those that break a guard.
	isOpen func(part string) bool
	// plan gives the head and the parameters, and names lists its parts.
	plan  plan
	names []string
	// together is the last trial of all their bests.
	together core.Trial
}

func newPartSearch(run *pacedRun, edits *editor) *partSearch {
	s := &partSearch{run: run, edits: edits, climbers: map[string]*climber{}, isOpen: func(string) bool { return true }}
	// The baseline's sequence is among these, and its code is the likeliest to keep the guards.
	for _, start := range run.Space().Starts {
		isWholeOnly := func(phase string) bool { return edits.wholeOnly[phase] }
		s.fallbacks = append(s.fallbacks, slices.DeleteFunc(slices.Clone(start.Sequence), isWholeOnly))
	}
	return s
}

// search climbs for about so many trials, from the end of a plan's head. It ends early if some
// parts cannot be kept from breaking a guard.
func (s *partSearch) search(ctx context.Context, p plan, trials int) error {
	if err := s.rebase(ctx, p); err != nil {
		return err
	}
	for spent, spentOnFaults := 0, 0; spent < trials && spentOnFaults < s.repairTrials(); {
		proposed, err := s.step(ctx)
		if err != nil {
			return err
		}
		if proposed == 0 {
			break
		}
		spent += proposed
		if faultyParts(s.together) != nil {
			spentOnFaults += proposed
		}
	}
	return s.tryBests(ctx)
}

// repair is like search, but ends as soon as no part breaks a guard.
func (s *partSearch) repair(ctx context.Context, p plan) error {
	if err := s.search(ctx, p, 0); err != nil {
		return err
	}
	for spent := 0; spent < s.repairTrials() && faultyParts(s.together) != nil; {
		proposed, err := s.step(ctx)
		if err != nil || proposed == 0 {
			return err
		}
		spent += proposed
		if err := s.tryBests(ctx); err != nil {
			return err
		}
	}
	return nil
}

func (s *partSearch) tryBests(ctx context.Context) error {
	together, err := s.run.try(ctx, s.bests())
	if err != nil {
		return err
	}
	return s.settle(ctx, together)
}

// repairTrials is how many the parts get to stop breaking a guard. It is more where [partSearch.chances]
// makes them quick.
func (s *partSearch) repairTrials() int {
	if len(s.names) > manyParts {
		return quickRepairRound
	}
	return repairRound
}

func (s *partSearch) bests() core.Point {
	p := s.plan
	p.parts = make(map[string][]string, len(s.names))
	for _, name := range s.names {
		p.parts[name] = s.climbers[name].best.sequence
	}
	return p.point()
}

// rebase moves to a plan. A part that the plan has changed gets a new climber, which first tries
// what has served the old one.
func (s *partSearch) rebase(ctx context.Context, p plan) error {
	t, err := s.run.try(ctx, p.point())
	if err != nil {
		return err
	}
	sameParams := maps.Equal(p.params, s.plan.params)
	s.plan = p
	s.names = nil
	for _, part := range t.Parts {
		s.names = append(s.names, part.Name)
		old := s.climbers[part.Name]
		// Without sequences of their own, the parts' traces begin after the tail.
		sameStart := old != nil && p.parts != nil && len(part.Trace) > 0 && part.Trace[0] == old.start
		if sameStart && sameParams {
			continue
		}
		var queue [][]string
		if !sameStart {
			queue = s.tails
		}
		// With many parts, new parameters would otherwise cost several trials of them all.
		if old != nil && (!sameStart || len(t.Parts) <= manyParts || math.IsInf(part.Cost, 1)) {
			queue = slices.Concat(queue, old.leaders(), [][]string{p.tail})
		}
		first := p.tail
		if p.parts != nil {
			first = p.parts[part.Name]
		}
		c := newClimber(first, queue)
		if p.parts != nil {
			c.consider(resultOf(t, part))
			c.lastSafe = c.best
		}
		s.climbers[part.Name] = c
	}
	s.together = t
	return nil
}

// step tries a batch, and returns the number of its trials that had something new. The bests of the parts are
// a trial only once they are tried together, and so the batch begins with those.
func (s *partSearch) step(ctx context.Context) (proposed int, err error) {
	points := []core.Point{s.bests()}
	var proposals []map[string]proposal
	chances := s.chances()
	// The last trial of the budget is kept for the bests.
	for range min(max(1, s.run.batchForParts(len(s.names))-1), s.run.Remaining()-2) {
		if made := s.propose(chances); len(made) > 0 {
			point := points[0]
			point.Parts = maps.Clone(point.Parts)
			for name, p := range made {
				point.Parts[name] = p.sequence
			}
			points = append(points, point)
			proposals = append(proposals, made)
		}
	}
	trials, err := s.run.Evaluate(ctx, points...)
	if err != nil {
		return 0, err
	}
	if err := s.settle(ctx, trials[0]); err != nil {
		return 0, err
	}
	for i, t := range trials[1:] {
		s.credit(t, proposals[i])
	}
	return len(proposals), nil
}

// propose returns a sequence for each part that is to change in one trial.
func (s *partSearch) propose(chances []float64) map[string]proposal {
	rng := s.run.Rand()
	donor := func() []string { return s.climbers[s.names[rng.IntN(len(s.names))]].pickParent(rng).sequence }
	made := map[string]proposal{}
	for i, name := range s.names {
		if rng.Float64() >= chances[i] {
			continue
		}
		if p, ok := s.climbers[name].propose(s.edits, donor); ok {
			made[name] = p
		}
	}
	return made
}

// credit tells the climbers and the editor what came of a trial's proposals.
func (s *partSearch) credit(t core.Trial, proposals map[string]proposal) {
	for _, part := range t.Parts {
		p, isProposed := proposals[part.Name]
		if !isProposed {
			continue
		}
		result := resultOf(t, part)
		active := result.active()
		gained := result.cost < p.parent.cost
		s.edits.learn(p.inserted, active, gained)
		if gained && p.parent.works() {
			s.edits.noteLesson(p.parent.sequence, active)
		}
		s.climbers[part.Name].consider(result)
	}
}

// resultOf returns what a trial says of one part.
func resultOf(t core.Trial, part core.Part) candidate {
	return candidate{sequence: t.Point.Parts[part.Name], trace: part.Trace, cost: part.Cost}
}
