// Package surrogate tunes parameters alone. It tries the points at which a model
// of the trials so far expects the most improvement.
package surrogate

import (
	"cmp"
	"context"
	"math"
	"slices"
	"sort"

	"gonum.org/v1/gonum/stat"

	"github.com/attune/attune/core"
	"github.com/attune/attune/strategies/auto/internal/gp"
)

const (
	// firstDraws are random, before there is a model.
	firstDraws = 8
	// At each fit the model is cut down to modelSize trials, so that a trial costs
	// the same however many went before. It is fitted again after at most
	// longestWait more.
	modelSize, longestWait = 150, 64
	// Batches grow, since a few more trials change the model less and less.
	largestBatch = 32
)

// A sample is a trial as the model sees it.
type sample struct {
	at   []int
	cost float64
}

func byCost(a, b sample) int { return cmp.Compare(a.cost, b.cost) }

type search struct {
	run   core.Run
	grid  *core.Grid
	model *gp.Model
	// samples are those in the model, in its order.
	samples []sample
	trials  int
	// wide says that some parameter has many values.
	wide bool
	// fitAt is the number of trials at which the model's weights are next fitted.
	fitAt int
	// taken holds the combinations that have been proposed.
	taken map[combination]bool
}

// Search tries at least batch points at a time.
func Search(ctx context.Context, run core.Run, batch int) error {
	space := run.Space()
	s := &search{run: run, grid: space.Grid, model: gp.New(space.Params), taken: map[combination]bool{}}
	s.wide = slices.ContainsFunc(space.Params, func(p core.Param) bool { return p.Len() > everyValue })
	points := slices.Clone(space.Starts)
	for wanted := max(firstDraws, batch); ; {
		// Chance fills a batch where the model has no candidates.
		for len(points) < wanted {
			p, ok := run.Draw()
			if !ok {
				return nil
			}
			points = append(points, p)
		}
		trials, err := run.Evaluate(ctx, points...)
		if err != nil {
			return err
		}
		best := s.learn(trials)
		wanted = max(batch, min(largestBatch, max(s.trials/32, (s.trials-modelSize)/10)))
		points = s.propose(best, wanted)
	}
}

// learn updates the model, and returns the best score.
func (s *search) learn(trials []core.Trial) (best float64) {
	for _, t := range trials {
		at := s.grid.Indices(t.Point)
		s.samples = append(s.samples, sample{at, t.Cost})
		s.taken[combinationOf(at)] = true
	}
	s.trials += len(trials)
	fit := s.trials >= s.fitAt
	if fit {
		s.fitAt = s.trials + min(s.trials/10, longestWait)
		s.forget()
	}
	points := make([][]int, len(s.samples))
	for i, sample := range s.samples {
		points[i] = sample.at
	}
	scores := s.scores()
	switch {
	case !fit:
		s.model.Observe(points, scores)
	case s.trials <= modelSize:
		s.model.Fit(points, scores, 3)
	default:
		s.model.Fit(points, scores, 1)
	}
	return slices.Min(scores)
}

// forget keeps the best third of a model's worth, and of the others a random
// choice, so that the model still knows where the bad points lie.
func (s *search) forget() {
	if len(s.samples) <= modelSize {
		return
	}
	slices.SortStableFunc(s.samples, byCost)
	others := s.samples[modelSize/3:]
	s.run.Rand().Shuffle(len(others), func(i, j int) { others[i], others[j] = others[j], others[i] })
	s.samples = s.samples[:modelSize]
}

// scores come from ranks, so that outliers, failures and the objective's scale
// do not matter. The square root spreads the best ranks apart.
func (s *search) scores() []float64 {
	sorted := slices.SortedFunc(slices.Values(s.samples), byCost)
	scores := make([]float64, len(sorted))
	for i, x := range s.samples {
		first, _ := slices.BinarySearchFunc(sorted, x, byCost)
		end := first + sort.Search(len(sorted)-first, func(j int) bool { return sorted[first+j].cost > x.cost })
		scores[i] = math.Sqrt(float64(first + end))
	}
	mean, deviation := stat.PopMeanStdDev(scores, nil)
	for i := range scores {
		scores[i] = (scores[i] - mean) / max(deviation, 1e-6)
	}
	return scores
}
