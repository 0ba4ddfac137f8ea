package surrogate

// A branch is the points that have the same active parameters. The first trials of a branch say little about its
// best, so the model would stay with whichever began well. Once that gains no more, its rivals get half of each batch.

import (
	"math"
	"slices"

	"github.com/attune/attune/core"
)

// mostRivals is how many of the next best branches get trials.
const mostRivals = 4

// hasStalled reports whether the last two batches have gained next to nothing.
func (s *search) hasStalled() bool {
	const batches, slightGain = 2, 0.01
	sorted := slices.SortedFunc(slices.Values(s.samples), byCost)
	s.bests = append(s.bests[max(0, len(s.bests)-batches):], sorted[0].cost)
	usual := sorted[len(sorted)*3/4].cost - sorted[0].cost
	return len(s.bests) > batches && s.bests[0]-sorted[0].cost <= slightGain*usual
}

func (s *search) branchOf(at []int) combination {
	var inactive []int
	for k := range at {
		if !s.grid.Active(at, k) {
			inactive = append(inactive, k)
		}
	}
	return combinationOf(inactive)
}

// proposeRival returns the point that is likeliest to improve a rival branch, or none if there is no rival.
// Branches with few samples are favoured.
func (s *search) proposeRival() []core.Point {
	var bests []sample
	counts := map[combination]int{}
	for _, x := range s.sorted {
		branch := s.branchOf(x.at)
		if counts[branch] == 0 && len(bests) <= mostRivals {
			bests = append(bests, x)
		}
		counts[branch]++
	}
	var rival sample
	least := math.Inf(1)
	for _, x := range bests[1:] {
		if draw := s.run.Rand().ExpFloat64() * float64(counts[s.branchOf(x.at)]); draw < least {
			rival, least = x, draw
		}
	}
	if rival.at == nil {
		return nil
	}
	branch := s.branchOf(rival.at)
	p := &pool{search: s, goal: s.model.Guess(rival.at).Mean - margin, seen: map[combination]bool{}}
	p.admits = func(at []int) bool { return s.branchOf(at) == branch }
	p.addNudged(rival.at, 2*climbNudges)
	p.refine(refined)
	p.climb(climbs)
	return p.choose(1)
}

// proposeWithRivals gives them half of a batch. Of a batch of one, they get every other.
func (s *search) proposeWithRivals(best float64, batch int) []core.Point {
	points := s.propose(best, batch)
	for i := len(points) - 1; i >= (batch+s.trials%2)/2; i-- {
		for _, p := range points {
			s.taken[combinationOf(s.grid.Indices(p))] = true
		}
		copy(points[i:], s.proposeRival())
	}
	return points
}
