// Package random draws points without regard to their costs. It is the
// yardstick that every other strategy should beat.
package random

import (
	"context"

	"github.com/attune/attune/core"
)

// batchSize is fixed, so that the points do not depend on the number of workers.
const batchSize = 64

// Strategy has no options.
type Strategy struct{}

// Search implements [core.Strategy].
func (Strategy) Search(ctx context.Context, run core.Run) error {
	for {
		var batch []core.Point
		for range min(batchSize, run.Remaining()) {
			p, ok := run.Draw()
			if !ok {
				return nil
			}
			batch = append(batch, p)
		}
		if _, err := run.Evaluate(ctx, batch...); err != nil {
			return err
		}
	}
}
