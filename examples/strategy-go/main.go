// This strategy is iterated local search: it climbs to a local optimum, kicks
// the best one so far, and climbs again.
package main

import (
	"context"
	"slices"

	"github.com/attune/attune/core"
	"github.com/attune/attune/plugins"
)

type iterated struct {
	Kick     float64 `json:"kick" min:"0" max:"1"`        // the chance that a kick changes each gene
	Patience int     `json:"patience" min:"1" max:"9999"` // neighbours tried on one level
}

func main() { plugins.ServeStrategy(&iterated{Kick: 0.3, Patience: 30}) }

func (s *iterated) Search(ctx context.Context, run core.Run) error {
	space, rng := run.Space(), run.Rand()
	trials, err := run.Evaluate(ctx, space.Start, space.Sample(rng), space.Sample(rng), space.Sample(rng))
	if err != nil {
		return err
	}
	best := slices.MinFunc(trials, core.ByCost)
	for here := best; ; here = trials[0] {
		if here, err = s.climb(ctx, run, here); err != nil {
			return err
		}
		best = slices.MinFunc([]core.Trial{here, best}, core.ByCost)
		kicked := space.Mutate(rng, best.Point, s.Kick)
		if run.Tried(kicked) || run.Pruned(kicked) {
			var ok bool
			if kicked, ok = run.Draw(); !ok {
				return nil
			}
		}
		if trials, err = run.Evaluate(ctx, kicked); err != nil {
			return err
		}
	}
}

// climb takes the first neighbour that gains, until no level has one.
func (s *iterated) climb(ctx context.Context, run core.Run, here core.Trial) (core.Trial, error) {
	for gained := true; gained; {
		gained = false
		for _, level := range run.Space().Levels {
			left := s.Patience
			for neighbour := range run.Space().Neighbours(run.Rand(), here.Point, level) {
				trials, err := run.Evaluate(ctx, neighbour)
				if err != nil {
					return here, err
				}
				if left--; trials[0].Cost < here.Cost {
					here, gained, left = trials[0], true, 0
				}
				if left == 0 {
					break
				}
			}
		}
	}
	return here, nil
}
