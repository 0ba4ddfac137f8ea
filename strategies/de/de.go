// Package de is differential evolution (Storn and Price, 1997), in the form DE/best/1/bin with a weight
// drawn for each generation, which is SciPy's default. eaopt's version evaluates one point at a time.
package de

import (
	"context"
	"math/rand/v2"
	"slices"

	"github.com/attune/attune/core"
	"github.com/attune/attune/strategies/internal/cube"
)

// Strategy holds the options.
type Strategy struct {
	Population int     `json:"population" min:"4" max:"100000" doc:"Points in a generation."`
	Weight     float64 `json:"weight" min:"0" max:"2" doc:"The most by which a difference is scaled. Each generation draws from its upper half."`
	Crossover  float64 `json:"crossover" min:"0" max:"1" doc:"The chance that a coordinate comes from the mutant."`
}

// New returns the default options.
func New() *Strategy { return &Strategy{Population: 16, Weight: 1, Crossover: 0.7} }

// Search implements [core.Strategy]. A population that finds nothing new gives way to a random one.
func (s *Strategy) Search(ctx context.Context, run core.Run) error {
	c := cube.New(run)
	for {
		population, err := c.Begin(ctx, s.Population)
		if err != nil || population == nil {
			return err
		}
		for !c.IsStuck() {
			children, err := c.Evaluate(ctx, s.breed(run.Rand(), population))
			if err != nil {
				return err
			}
			for i, child := range children {
				if child.Cost <= population[i].Cost {
					population[i] = child
				}
			}
		}
	}
}

// breed returns a challenger for each member.
func (s *Strategy) breed(rng *rand.Rand, population []cube.Member) (children [][]float64) {
	best := slices.MinFunc(population, cube.ByCost)
	weight := s.Weight * (1 + rng.Float64()) / 2
	for _, parent := range population {
		first := rng.IntN(len(population))
		second := (first + 1 + rng.IntN(len(population)-1)) % len(population)
		child := slices.Clone(parent.X)
		always := rng.IntN(max(1, len(child)))
		for k := range child {
			if k == always || rng.Float64() < s.Crossover {
				child[k] = cube.Mirror(best.X[k] + weight*(population[first].X[k]-population[second].X[k]))
			}
		}
		children = append(children, child)
	}
	return children
}
