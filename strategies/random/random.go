// Package random draws points without regard to their costs. It is the
// yardstick that every other strategy should beat.
package random

import (
	"context"

	"github.com/attune/attune/core"
)

const (
	// batchSize is fixed, so that the points do not depend on the number of workers, and
	// large, because workers stand idle at the end of each batch.
	batchSize = 4096
	// A batch ends early after so many draws in a row that it has already.
	patience = 20
)

// Strategy has no options.
type Strategy struct{}

// SearchesFronts implements [core.FrontStrategy], since it reads no cost at all.
func (Strategy) SearchesFronts() bool { return true }

// Search implements [core.Strategy].
func (Strategy) Search(ctx context.Context, run core.Run) error {
	for {
		var batch []core.Point
		drawn := map[core.Hash]bool{}
		repeats := 0
		for len(batch) < min(batchSize, run.Remaining()) && repeats < patience && ctx.Err() == nil {
			p, ok := run.Draw()
			if !ok {
				return nil
			}
			if key := p.Hash(); !drawn[key] {
				batch = append(batch, p)
				drawn[key] = true
				repeats = 0
			}
			repeats++
		}
		if _, err := run.Evaluate(ctx, batch...); err != nil {
			return err
		}
	}
}
