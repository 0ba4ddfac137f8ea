// Package exhaustive tries the starts, then every point in the order of the tree. Of
// sequences it tries only enough to meet every distinct state. If it ends, its best is
// the optimum.
package exhaustive

import (
	"context"

	"github.com/attune/attune/core"
)

// The batches are fixed, so that the points do not depend on the number of workers.
const (
	pointsAtOnce = 1024
	statesAtOnce = 64
)

// Strategy has no options.
type Strategy struct{}

// SearchesFronts implements [core.FrontStrategy], since it reads no cost at all.
func (Strategy) SearchesFronts() bool { return true }

// Search implements [core.Strategy].
func (Strategy) Search(ctx context.Context, run core.Run) error {
	if _, err := run.Evaluate(ctx, run.Space().Starts...); err != nil {
		return err
	}
	if run.Space().MaxLength > 0 {
		// It gives no part a sequence of its own, so it proves nothing where they may have one.
		if err := walkBelow(ctx, run, core.Point{}); err != nil || run.Space().HasParts {
			return err
		}
		return core.StopExhausted
	}
	var batch []core.Point
	for p := range run.Untried() {
		batch = append(batch, p)
		if len(batch) == pointsAtOnce {
			if _, err := run.Evaluate(ctx, batch...); err != nil {
				return err
			}
			batch = nil
		}
	}
	_, err := run.Evaluate(ctx, batch...)
	return err
}

// walkBelow walks the states for each choice of the parameters below a node.
func walkBelow(ctx context.Context, run core.Run, node core.Point) error {
	if run.Space().IsPoint(node) {
		return walkStates(ctx, run, node.Params)
	}
	for child := range run.Space().Children(node) {
		if err := walkBelow(ctx, run, child); err != nil {
			return err
		}
	}
	return nil
}
