// Package surrogate tunes parameters alone. It tries the points at which a model
// of the trials so far expects the most improvement.
package surrogate

import (
	"cmp"
	"context"
	"slices"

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
	// costs is set if there are several objectives. cost is then that of the latest weighting.
	costs []float64
}

func byCost(a, b sample) int { return cmp.Compare(a.cost, b.cost) }

type search struct {
	run   core.Run
	grid  *core.Grid
	model *gp.Model
	// samples are those in the model, in its order.
	samples []sample
	// sorted has them with the best first, while points are proposed.
	sorted []sample
	// bestValues has, for some conditional parameters, the index in the best sample that has them.
	bestValues map[int]int
	// bests has the best cost after each of the last few batches.
	bests []float64
	// failures, if set, takes the trials that fail, which are then no samples.
	failures *failureModel
	trials   int
	// wide says that some parameter has many values.
	wide bool
	// mixed says that some is real, conditional or the like.
	mixed bool
	// fitAt is the number of trials at which the model's weights are next fitted.
	fitAt int
	// taken holds the combinations that have been proposed.
	taken map[combination]bool
}

// Search tries at least batch points at a time.
func Search(ctx context.Context, run core.Run, batch int) error {
	space := run.Space()
	s := &search{run: run, grid: space.Grid, model: gp.New(space), taken: map[combination]bool{}}
	s.wide = slices.ContainsFunc(space.Params, func(p core.Param) bool { return p.Len() > everyValue })
	s.mixed = !space.IsPlain()
	if s.mixed {
		s.failures = newFailureModel(space)
	}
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
		switch {
		case len(s.samples) == 0:
			points = nil
		case run.Objectives() > 1:
			points = s.proposeForFront(wanted)
		case s.grid.HasConditions() && s.hasStalled():
			points = s.proposeWithRivals(best, wanted)
		default:
			points = s.propose(best, wanted)
		}
	}
}

// learn updates the model, and returns the best score.
func (s *search) learn(trials []core.Trial) (best float64) {
	for _, t := range trials {
		at := s.grid.Indices(t.Point)
		s.taken[combinationOf(at)] = true
		if s.failures != nil {
			s.failures.add(at, t.Failure != nil)
		}
		if s.failures == nil || t.Failure == nil {
			s.samples = append(s.samples, sample{at, t.Cost, t.Costs})
		}
	}
	s.trials += len(trials)
	fit := s.trials >= s.fitAt
	if s.failures != nil {
		s.failures.learn(fit)
	}
	if len(s.samples) == 0 {
		return 0
	}
	if !fit {
		return s.observe(0)
	}
	s.fitAt = s.trials + min(s.trials/10, longestWait)
	if s.run.Objectives() > 1 {
		s.rankByFront()
	}
	s.forget()
	if s.trials <= modelSize {
		return s.observe(3)
	}
	return s.observe(1)
}

// observe gives the model the samples' scores, after so many steps of a fit. It returns the best score.
func (s *search) observe(fitSteps int) (best float64) {
	points := make([][]int, len(s.samples))
	for i, sample := range s.samples {
		points[i] = sample.at
	}
	scores := s.scores()
	if fitSteps == 0 {
		s.model.Observe(points, scores)
	} else {
		s.model.Fit(points, scores, fitSteps)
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
