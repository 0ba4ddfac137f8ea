// Package hill climbs one level at a time, goes back to earlier levels when a
// later one has moved, and restarts where it can go no further.
package hill

import (
	"context"
	"slices"

	"github.com/attune/attune/core"
	"github.com/attune/attune/strategies/internal/begin"
)

// Strategy holds the options.
type Strategy struct {
	Draws    int  `json:"draws" min:"1" max:"100000" doc:"Each restart, and the first climb if there is no start, is from the best of so many random points."`
	Batch    int  `json:"batch" min:"1" max:"1000" doc:"Neighbours tried at once."`
	Patience int  `json:"patience" min:"1" max:"1000000" doc:"Neighbours in a row that may fail to gain before a level is left."`
	Restarts bool `json:"restarts" doc:"Start again after each local optimum."`
}

// New returns the default options.
func New() *Strategy { return &Strategy{Draws: 12, Batch: 2, Patience: 200, Restarts: true} }

// Search implements [core.Strategy].
func (s *Strategy) Search(ctx context.Context, run core.Run) error {
	start, err := begin.Best(ctx, run, s.Draws)
	if err != nil {
		return err
	}
	for {
		if err := s.climb(ctx, run, start); err != nil || !s.Restarts {
			return err
		}
		var points []core.Point
		for range s.Draws {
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
		start = slices.MinFunc(trials, core.ByCost)
	}
}

func (s *Strategy) climb(ctx context.Context, run core.Run, here core.Trial) error {
	levels := run.Space().Levels
	// Each pass takes the levels in order. A move unsettles all the others, so
	// the next pass backtracks to them.
	for i, settled := 0, 0; settled < len(levels); {
		better, err := s.improve(ctx, run, here, levels[i])
		switch {
		case err != nil:
			return err
		case better != nil:
			here = *better
			settled = 0
		default:
			i = (i + 1) % len(levels)
			settled++
		}
	}
	return nil
}

// improve returns the best of the first batch of neighbours that holds a gain.
func (s *Strategy) improve(ctx context.Context, run core.Run, here core.Trial, level core.Level) (*core.Trial, error) {
	var batch []core.Point
	try := func() (best *core.Trial, err error) {
		trials, err := run.Evaluate(ctx, batch...)
		batch = nil
		if err != nil || len(trials) == 0 {
			return nil, err
		}
		if best := slices.MinFunc(trials, core.ByCost); best.Cost < here.Cost {
			return &best, nil
		}
		return nil, nil
	}
	left := s.Patience
	for neighbour := range run.Space().Neighbours(run.Rand(), begin.Active(here), level) {
		// A point that has been tried lies on a slope that has been climbed.
		if run.Tried(neighbour) || run.Pruned(neighbour) {
			continue
		}
		batch = append(batch, neighbour)
		left--
		if len(batch) == s.Batch || left == 0 {
			if better, err := try(); better != nil || err != nil || left == 0 {
				return better, err
			}
		}
	}
	return try()
}
