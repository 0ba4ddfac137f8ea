// Package pso is particle swarm optimisation (Kennedy and Eberhart, 1995), with the constriction
// of Clerc and Kennedy (2002). eaopt's version evaluates one point at a time.
package pso

import (
	"context"
	"math/rand/v2"
	"slices"

	"github.com/attune/attune/core"
	"github.com/attune/attune/strategies/internal/cube"
)

// Strategy holds the options.
type Strategy struct {
	Particles int     `json:"particles" min:"2" max:"100000" doc:"Points in the swarm."`
	Inertia   float64 `json:"inertia" min:"0" max:"1" doc:"The share of its velocity that a particle keeps."`
	Pull      float64 `json:"pull" min:"0" max:"4" doc:"How strongly it is drawn to its own best point, and to the swarm's."`
}

// New returns the default options.
func New() *Strategy { return &Strategy{Particles: 16, Inertia: 0.7298, Pull: 1.4962} }

// Search implements [core.Strategy]. A swarm that finds nothing new gives way to a random one.
func (s *Strategy) Search(ctx context.Context, run core.Run) error {
	c := cube.New(run)
	for {
		bests, err := c.Begin(ctx, s.Particles)
		if err != nil || bests == nil {
			return err
		}
		if err := s.fly(ctx, run.Rand(), c, bests); err != nil {
			return err
		}
	}
}

// fly takes the first place of each particle, and keeps its best there.
func (s *Strategy) fly(ctx context.Context, rng *rand.Rand, c *cube.Cube, bests []cube.Member) error {
	var places, velocities [][]float64
	for _, m := range bests {
		places = append(places, m.X)
		velocities = append(velocities, make([]float64, len(m.X)))
	}
	for !c.IsStuck() {
		leader := slices.MinFunc(bests, cube.ByCost)
		for i, velocity := range velocities {
			places[i] = slices.Clone(places[i])
			for k, x := range places[i] {
				pull := rng.Float64()*(bests[i].X[k]-x) + rng.Float64()*(leader.X[k]-x)
				velocity[k] = s.Inertia*velocity[k] + s.Pull*pull
				places[i][k] = min(max(x+velocity[k], 0), 1)
				if places[i][k] != x+velocity[k] {
					velocity[k] /= -2 // It rebounds from a face of the cube.
				}
			}
		}
		members, err := c.Evaluate(ctx, places)
		if err != nil {
			return err
		}
		for i, m := range members {
			if m.Cost <= bests[i].Cost {
				bests[i] = m
			}
		}
	}
	return nil
}
