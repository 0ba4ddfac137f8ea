package surrogate

import (
	"cmp"
	"slices"

	"github.com/attune/attune/core"
	"github.com/attune/attune/strategies/auto/internal/gp"
)

const (
	// Candidates are the neighbours of so many of the best trials, so many random
	// points, and then, so many times, the neighbours of the best candidate.
	leaders, draws, climbs = 8, 60, 3
	// mostMoves bounds the neighbours of one point.
	mostMoves = 80
	// A parameter with up to everyValue values may move to any of them.
	everyValue = 32
	// refined is how many candidates of each round get their exact variance.
	refined = 16
	// margin is by how much, in deviations of the scores, a candidate is asked to
	// beat the best. It keeps the search from polishing one point for too long.
	margin = 0.1
)

// A combination stands for indices in a map. Two that collide would only cost
// one of them its chance to be a candidate.
type combination uint64

func combinationOf(at []int) (c combination) {
	for _, i := range at {
		c = (c ^ c>>29 + combination(i) + 1) * 0x9e3779b97f4a7c15
	}
	return c
}

type candidate struct {
	*gp.Belief
	// improvement is what it is expected to give, with its chance of success.
	improvement, chance float64
	climbed             bool
}

func byImprovement(a, b *candidate) int { return cmp.Compare(b.improvement, a.improvement) }

// A pool gathers the candidates for one batch.
type pool struct {
	*search
	goal float64
	seen map[combination]bool
	// admits, if set, says which combinations may be candidates.
	admits func(at []int) bool
	// found are refined, the best first, and guessed are not.
	found, guessed []*candidate
}

// propose returns up to so many points.
func (s *search) propose(best float64, batch int) []core.Point {
	p := &pool{search: s, goal: best - margin, seen: map[combination]bool{}}
	s.sorted = slices.SortedStableFunc(slices.Values(s.samples), byCost)
	s.bestValues = map[int]int{}
	for _, leader := range s.sorted[:min(leaders, len(s.sorted))] {
		p.addNear(leader.at, leaderNudges)
	}
	for range draws {
		p.add(s.grid.Sample(s.run.Rand()))
	}
	p.refine(refined + batch)
	if s.mixed {
		p.climb(nudgedClimbs)
	} else {
		p.climb(climbs)
	}
	// A front is proposed a point at a time, and as few of those should only descend.
	if s.wide && (s.run.Objectives() == 1 || s.run.Rand().IntN(4) == 0) {
		p.descend(s.sorted[0].at)
	}
	return p.choose(batch)
}

// climb adds, so many times, the points near to the best candidate that has not had that.
func (p *pool) climb(times int) {
	for range times {
		if i := slices.IndexFunc(p.found, func(c *candidate) bool { return !c.climbed }); i >= 0 {
			p.found[i].climbed = true
			p.addNear(p.found[i].At, climbNudges)
			p.refine(refined)
		}
	}
}

func (p *pool) add(at []int) {
	if p.admits != nil && !p.admits(at) {
		return
	}
	if c := combinationOf(at); !p.seen[c] && !p.taken[c] {
		p.seen[c] = true
		guess := &candidate{Belief: p.model.Guess(at), chance: p.failures.chanceOfSuccess(at)}
		guess.rate(p.goal)
		p.guessed = append(p.guessed, guess)
	}
}

func (c *candidate) rate(goal float64) { c.improvement = c.chance * c.Improvement(goal) }

// addNear adds a point's neighbours and, in a mixed space, so many points that differ from it in more.
func (p *pool) addNear(at []int, nudges int) {
	p.addNeighbours(at)
	if p.mixed {
		p.addNudged(at, nudges)
	}
}

func (p *pool) addNeighbours(at []int) {
	var moves [][2]int
	for k, param := range p.run.Space().Params {
		if !p.grid.Active(at, k) || p.mixed && hasScale(param) {
			continue
		}
		if param.Len() > everyValue {
			for _, i := range p.grid.Steps(k, at[k]) {
				moves = append(moves, [2]int{k, i})
			}
			continue
		}
		for i := range param.Len() {
			moves = append(moves, [2]int{k, i})
		}
	}
	if len(moves) > mostMoves {
		p.run.Rand().Shuffle(len(moves), func(i, j int) { moves[i], moves[j] = moves[j], moves[i] })
		moves = moves[:mostMoves]
	}
	for _, move := range moves {
		if moved, ok := p.grid.Move(at, move[0], move[1]); ok {
			p.add(moved)
		}
	}
}

// descend puts first the point that the model likes best, however sure of it
// the model is. Among many values, improvement alone would stop short of the bottom.
func (p *pool) descend(from []int) {
	var lowest *candidate
	for range 6 {
		clear(p.seen)
		p.addNear(from, climbNudges)
		p.guessed = slices.DeleteFunc(p.guessed, func(c *candidate) bool { return c.chance < 0.5 })
		if len(p.guessed) == 0 {
			break
		}
		next := slices.MinFunc(p.guessed, func(a, b *candidate) int { return cmp.Compare(a.Mean, b.Mean) })
		p.guessed = nil
		if lowest != nil && next.Mean >= lowest.Mean {
			break
		}
		lowest = next
		from = next.At
	}
	if lowest != nil {
		p.model.Refine(lowest.Belief)
		p.found = slices.Insert(p.found, 0, lowest)
	}
}

// refine keeps so many of the best guesses that are not pruned.
func (p *pool) refine(count int) {
	slices.SortFunc(p.guessed, byImprovement)
	for _, c := range p.guessed {
		if count == 0 {
			break
		}
		if !p.run.Pruned(p.grid.Point(c.At)) {
			p.model.Refine(c.Belief)
			c.rate(p.goal)
			p.found = append(p.found, c)
			count--
		}
	}
	p.guessed = nil
	slices.SortStableFunc(p.found, byImprovement)
}

// choose takes the best candidate, supposes that it turns out as expected, and
// so on.
func (p *pool) choose(batch int) (points []core.Point) {
	p.found = p.found[:min(len(p.found), refined+batch)]
	for len(p.found) > 0 && len(points) < batch {
		chosen := p.found[0]
		p.found = p.found[1:]
		p.goal = min(p.goal, chosen.Mean)
		points = append(points, p.grid.Point(chosen.At))
		for _, c := range p.found {
			p.model.Suppose(chosen.Belief, c.Belief)
			c.rate(p.goal)
		}
		slices.SortStableFunc(p.found, byImprovement)
	}
	return points
}
