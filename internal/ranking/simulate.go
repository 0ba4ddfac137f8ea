package ranking

import (
	"math"
	"math/rand/v2"

	"github.com/attune/attune/core/search"
)

// Random search is simulated for maxSimulatedRuns, or for fewer once those have had maxSimulatedTrials.
const (
	minSimulatedRuns   = 200
	maxSimulatedRuns   = 20_000
	maxSimulatedTrials = 4_000_000
)

// A simulation is random search where no formula gives its result: by time, and with noise.
// Each list has the mean over the runs, at each place of the budget.
type simulation struct {
	// best is the least true cost so far, and lossToNoise how much worse the point is that looks best.
	best, lossToNoise []float64
	// hasLeast is the share of runs whose best is the least of all.
	hasLeast []float64
}

// A simulatedSearch is one random search of one target.
type simulatedSearch struct {
	search.Population
	least, worst float64
	// order is shuffled as far as a run goes. Any order will do to begin the next.
	order []int

	best, pick, pickSeen float64
}

func simulate(populations []search.Population, sorted []sortedCosts, budget Budget) simulation {
	places := budget.places()
	sums := simulation{make([]float64, len(places)), make([]float64, len(places)), make([]float64, len(places))}
	var searches []*simulatedSearch
	for t, p := range populations {
		s := &simulatedSearch{Population: p, least: sorted[t][0], worst: sorted[t][len(sorted[t])-1]}
		for i := range p.Costs {
			s.order = append(s.order, i)
		}
		searches = append(searches, s)
	}
	rng := rand.New(rand.NewPCG(1, 1))
	runs, trials := 0, 0
	for runs < minSimulatedRuns || runs < maxSimulatedRuns && trials < maxSimulatedTrials {
		trials += sums.addRun(searches, budget, places, rng)
		runs++
	}
	for i := range places {
		sums.best[i] /= float64(runs)
		sums.lossToNoise[i] /= float64(runs)
		sums.hasLeast[i] /= float64(runs)
	}
	return sums
}

// addRun draws a point of each target in turn, and returns the number of turns.
func (sums simulation) addRun(searches []*simulatedSearch, budget Budget, places []float64, rng *rand.Rand) int {
	for _, s := range searches {
		s.best = s.worst
		s.pick = s.worst
		s.pickSeen = math.Inf(1)
	}
	turn, next := 0, 0
	for spent := 0.0; next < len(places); turn++ {
		seconds := 0.0
		for _, s := range searches {
			seconds += s.draw(turn, rng)
		}
		switch {
		case turn == budget.Trials:
			spent = math.Inf(1)
		case budget.Time > 0:
			spent += seconds
		default:
			spent++
		}
		for ; next < len(places) && places[next] < spent; next++ {
			sums.addPlace(next, searches)
		}
		for _, s := range searches {
			s.finishTrial(turn, rng)
		}
	}
	return turn
}

func (sums simulation) addPlace(i int, searches []*simulatedSearch) {
	hasLeast := 1.0
	for _, s := range searches {
		sums.best[i] += s.best
		sums.lossToNoise[i] += s.pick - s.best
		if s.best > s.least {
			hasLeast = 0
		}
	}
	sums.hasLeast[i] += hasLeast
}

// draw chooses the point of a trial, and returns its time.
func (s *simulatedSearch) draw(trial int, rng *rand.Rand) float64 {
	if trial >= len(s.order) {
		return 0
	}
	other := trial + rng.IntN(len(s.order)-trial)
	s.order[trial], s.order[other] = s.order[other], s.order[trial]
	return s.Seconds[s.order[trial]]
}

func (s *simulatedSearch) finishTrial(trial int, rng *rand.Rand) {
	if trial >= len(s.order) {
		return
	}
	point := s.order[trial]
	cost := min(s.Costs[point], s.worst)
	s.best = min(s.best, cost)
	seen := s.Costs[point]
	if s.Seen != nil {
		seen = s.Seen(point, rng)
	}
	if seen < s.pickSeen {
		s.pickSeen = seen
		s.pick = cost
	}
}
