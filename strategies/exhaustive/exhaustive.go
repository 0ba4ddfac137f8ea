// Package exhaustive tries every point: the starts, then the rest in the order
// of the tree, shorter sequences first. If it ends, its best is the optimum.
package exhaustive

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
	if _, err := run.Evaluate(ctx, run.Space().Starts...); err != nil {
		return err
	}
	var batch []core.Point
	for p := range run.Untried() {
		if batch = append(batch, p); len(batch) == batchSize {
			if _, err := run.Evaluate(ctx, batch...); err != nil {
				return err
			}
			batch = nil
		}
	}
	_, err := run.Evaluate(ctx, batch...)
	return err
}
