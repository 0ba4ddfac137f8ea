// Package anneal is simulated annealing. Its temperature is a share of the
// rises in cost that it has seen, so it needs no setting in the objective's
// units. It cools in cycles that grow, and so needs no budget either.
package anneal

import (
	"context"
	"math"
	"slices"

	"github.com/attune/attune/core"
	"github.com/attune/attune/strategies/internal/begin"
)

const (
	// remembered is how many rises set the temperature.
	remembered = 50
	// stuck is how many steps in a row may meet only old points before a jump.
	stuck = 30
)

// Strategy holds the options.
type Strategy struct {
	Draws   int     `json:"draws" min:"1" max:"100000" doc:"Without a start, begin from the best of so many random points."`
	Heat    float64 `json:"heat" min:"0" max:"1000" doc:"The temperature at the start of a cycle, as a share of the median rise in cost."`
	Cooling float64 `json:"cooling" min:"0" max:"1" doc:"The temperature at its end, as a share of that at its start."`
	Cycle   int     `json:"cycle" min:"1" max:"1000000000" doc:"Trials in the first cycle. Each later one starts from the best, and is twice as long."`
	Batch   int     `json:"batch" min:"1" max:"1000" doc:"Neighbours tried at once; the best of them is the candidate."`
}

// New returns the default options.
func New() *Strategy { return &Strategy{Draws: 12, Heat: 0.3, Cooling: 0.02, Cycle: 50, Batch: 2} }

// Search implements [core.Strategy].
func (s *Strategy) Search(ctx context.Context, run core.Run) error {
	best, err := begin.Best(ctx, run, s.Draws)
	if err != nil {
		return err
	}
	var rises []float64
	for cycle := s.Cycle; ; cycle *= 2 {
		here := best
		begun := run.Remaining()
		idle := 0
		for spent := 0; spent < cycle; spent = begun - run.Remaining() {
			batch := s.neighbours(run, here)
			jump := idle >= stuck
			if jump {
				far, ok := run.Draw()
				if !ok {
					return nil
				}
				batch = []core.Point{far}
			}
			trials, err := run.Evaluate(ctx, batch...)
			if err != nil {
				return err
			}
			idle++
			if begun-run.Remaining() > spent {
				idle = 0
			}
			candidate := slices.MinFunc(trials, core.ByCost)
			// A step to or from a failure has no size, and says nothing of the scale.
			if rise := candidate.Cost - here.Cost; rise > 0 && candidate.Failure == nil {
				rises = append(rises[max(0, len(rises)+1-remembered):], rise)
				temperature := s.Heat * median(rises) * math.Pow(s.Cooling, float64(spent)/float64(cycle))
				jump = jump || run.Rand().Float64() < math.Exp(-rise/temperature)
			}
			if jump || candidate.Cost <= here.Cost {
				here = candidate
			}
			best = slices.MinFunc([]core.Trial{best, here}, core.ByCost)
		}
	}
}

// neighbours draws a batch, on levels taken at random. Where a level has no
// move, the point itself stands in.
func (s *Strategy) neighbours(run core.Run, here core.Trial) []core.Point {
	space, rng := run.Space(), run.Rand()
	batch := slices.Repeat([]core.Point{here.Point}, s.Batch)
	for i := range batch {
		level := space.Levels[rng.IntN(len(space.Levels))]
		for neighbour := range space.Neighbours(rng, begin.Active(here), level) {
			batch[i] = neighbour
			break
		}
	}
	return batch
}

func median(values []float64) float64 { return slices.Sorted(slices.Values(values))[len(values)/2] }
