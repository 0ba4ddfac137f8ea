// Package cmaes is the covariance matrix adaptation evolution strategy of Hansen and Ostermeier, on goptuna.
// Each restart doubles the population, as in IPOP-CMA-ES (Auger and Hansen, 2005).
package cmaes

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/c-bata/goptuna/cmaes"

	"github.com/attune/attune/core"
	"github.com/attune/attune/strategies/internal/cube"
)

// largestPopulation ends the doubling.
const largestPopulation = 256

// Strategy holds the options.
type Strategy struct {
	Population int     `json:"population" min:"0" max:"100000" doc:"Points in a generation at first; 0 is 4 + 3 ln(dimensions). It is at least 4."`
	Step       float64 `json:"step" min:"0.000001" max:"1" doc:"The first deviation, as a share of each parameter's scale."`
}

// New returns the default options.
func New() *Strategy { return &Strategy{Step: 0.2} }

// Search implements [core.Strategy]. It sets out from the best of the starts and a few random points.
func (s *Strategy) Search(ctx context.Context, run core.Run) error {
	const draws = 4
	c := cube.New(run)
	for size := s.Population; ; size = max(size, min(2*size, largestPopulation)) {
		first, err := c.Begin(ctx, draws)
		if err != nil || first == nil {
			return err
		}
		mean := slices.Clone(slices.MinFunc(first, cube.ByCost).X)
		if len(mean) == 0 {
			continue
		}
		size = max(4, cmp.Or(size, 4+int(3*math.Log(float64(len(mean))))))
		seed := cmaes.OptimizerOptionSeed(run.Rand().Int64())
		optimizer, err := cmaes.NewOptimizer(mean, s.Step, seed, cmaes.OptimizerOptionPopulationSize(size))
		if err != nil {
			return err
		}
		if err := evolve(ctx, c, optimizer); err != nil {
			return err
		}
	}
}

// evolve returns once the optimizer has converged, or has broken down on a flat landscape.
func evolve(ctx context.Context, c *cube.Cube, optimizer *cmaes.Optimizer) error {
	for !c.IsStuck() && !optimizer.ShouldStop() {
		vectors := make([][]float64, optimizer.PopulationSize())
		for i := range vectors {
			vectors[i], _ = optimizer.Ask() // It fails only for bounds, and the cube's faces are mirrors instead.
			if slices.ContainsFunc(vectors[i], math.IsNaN) {
				return nil
			}
		}
		members, err := c.Evaluate(ctx, vectors)
		if err != nil {
			return err
		}
		var solutions []*cmaes.Solution
		for _, m := range members {
			solutions = append(solutions, &cmaes.Solution{Params: m.X, Value: m.Cost})
		}
		if optimizer.Tell(solutions) != nil {
			break
		}
	}
	return nil
}
