// Package hill climbs one level at a time, goes back to earlier levels when a
// later one has moved, and restarts where it can go no further.
package hill

import (
	"context"
	"slices"

	"github.com/attune/attune/core"
)

// Strategy holds the options.
type Strategy struct {
	Batch    int  `json:"batch" min:"1" max:"1000" doc:"Neighbours tried at once."`
	Patience int  `json:"patience" min:"1" max:"1000000" doc:"Neighbours in a row that may fail to gain before a level is left."`
	Restarts bool `json:"restarts" doc:"Go on from a random point after each local optimum."`
}

// New returns the default options.
func New() *Strategy { return &Strategy{Batch: 2, Patience: 200, Restarts: true} }

// Search implements [core.Strategy].
func (s *Strategy) Search(ctx context.Context, run core.Run) error {
	for _, start := range run.Space().Starts {
		if err := s.climb(ctx, run, start); err != nil {
			return err
		}
	}
	for needed := len(run.Space().Starts) == 0; needed || s.Restarts; needed = false {
		start, ok := run.Draw()
		if !ok {
			break
		}
		if err := s.climb(ctx, run, start); err != nil {
			return err
		}
	}
	return nil
}

func (s *Strategy) climb(ctx context.Context, run core.Run, start core.Point) error {
	trials, err := run.Evaluate(ctx, start)
	if err != nil {
		return err
	}
	here, levels := trials[0], run.Space().Levels
	// Each pass takes the levels in order. A move unsettles all the others, so
	// the next pass backtracks to them.
	for i, settled := 0, 0; settled < len(levels); {
		better, err := s.improve(ctx, run, here, levels[i])
		switch {
		case err != nil:
			return err
		case better != nil:
			here, settled = *better, 0
		default:
			i, settled = (i+1)%len(levels), settled+1
		}
	}
	return nil
}

// improve returns the best of the first batch of neighbours that holds a gain.
func (s *Strategy) improve(ctx context.Context, run core.Run, here core.Trial, level core.Level) (*core.Trial, error) {
	// Dormant phases would only multiply the neighbours.
	from := core.Point{Sequence: here.Trace.ActiveOnly(here.Point.Sequence), Params: here.Point.Params}
	var batch []core.Point
	try := func() (best *core.Trial, err error) {
		trials, err := run.Evaluate(ctx, batch...)
		if batch = nil; err != nil || len(trials) == 0 {
			return nil, err
		}
		if best := slices.MinFunc(trials, core.ByCost); best.Cost < here.Cost {
			return &best, nil
		}
		return nil, nil
	}
	left := s.Patience
	for neighbour := range run.Space().Neighbours(run.Rand(), from, level) {
		// A point that has been tried lies on a slope that has been climbed.
		if run.Tried(neighbour) || run.Pruned(neighbour) {
			continue
		}
		if batch, left = append(batch, neighbour), left-1; len(batch) == s.Batch || left == 0 {
			if better, err := try(); better != nil || err != nil || left == 0 {
				return better, err
			}
		}
	}
	return try()
}
