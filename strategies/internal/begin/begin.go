// Package begin finds the point from which a local search sets out.
package begin

import (
	"context"
	"slices"

	"github.com/attune/attune/core"
)

// Best returns the best of the space's starts or, if it has none, of so many
// random points. A single random point is mostly so bad that a search from it
// trails random search for dozens of trials.
func Best(ctx context.Context, run core.Run, draws int) (core.Trial, error) {
	points := run.Space().Starts
	for i := 0; i < draws && len(run.Space().Starts) == 0; i++ {
		points = append(points, run.Space().Sample(run.Rand()))
	}
	trials, err := run.Evaluate(ctx, points...)
	if err != nil {
		return core.Trial{}, err
	}
	return slices.MinFunc(trials, core.ByCost), nil
}

// Active returns a trial's point without its dormant phases, which would only
// multiply its neighbours.
func Active(t core.Trial) core.Point {
	return core.Point{Sequence: t.Trace.ActiveOnly(t.Point.Sequence), Params: t.Point.Params}
}
