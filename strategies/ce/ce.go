// Package ce is combined elimination, after Pan and Eigenmann (CGO 2006). They start with every flag on, and only turn
// flags off. This starts from the space's first start, and may give a parameter any other value, once.
package ce

import (
	"cmp"
	"context"
	"slices"

	"github.com/attune/attune/core"
	"github.com/attune/attune/strategies/internal/moves"
)

// Strategy has no options.
type Strategy struct{}

// Search implements [core.Strategy]. The paper's search ends with its first elimination. This one spends what is left
// of the budget on more of them, from random points.
func (*Strategy) Search(ctx context.Context, run core.Run) error {
	for start, isLeft := run.Space().Start, true; isLeft; start, isLeft = run.Draw() {
		if err := eliminate(ctx, run, start); err != nil {
			return err
		}
	}
	return nil
}

// eliminate tries, in each round, every change that is left by itself. It then takes those that gained, the best
// first, each if it still gains beside those before it.
func eliminate(ctx context.Context, run core.Run, start core.Point) error {
	space := run.Space()
	trials, err := run.Evaluate(ctx, start)
	if err != nil {
		return err
	}
	best := trials[0]
	left := moves.From(space, best.Point)
	for {
		gainers, err := rank(ctx, run, best, left)
		if err != nil || gainers == nil {
			return err
		}
		for _, m := range gainers {
			p := apply(space, best.Point, m)
			if !slices.Contains(left, m) || space.Check(p) != nil {
				continue
			}
			trials, err := run.Evaluate(ctx, p)
			if err != nil {
				return err
			}
			if trials[0].Cost < best.Cost {
				best = trials[0]
				left = slices.DeleteFunc(left, func(other moves.Move) bool { return other.Param == m.Param })
			}
		}
	}
}

// rank returns the moves that gain, the best first.
func rank(ctx context.Context, run core.Run, from core.Trial, all []moves.Move) (gainers []moves.Move, err error) {
	var valid []moves.Move
	var points []core.Point
	for _, m := range all {
		if p := apply(run.Space(), from.Point, m); run.Space().Check(p) == nil {
			valid = append(valid, m)
			points = append(points, p)
		}
	}
	trials, err := run.Evaluate(ctx, points...)
	if err != nil {
		return nil, err
	}
	costs := map[moves.Move]float64{}
	for i, m := range valid {
		costs[m] = trials[i].Cost
		if trials[i].Cost < from.Cost {
			gainers = append(gainers, m)
		}
	}
	slices.SortStableFunc(gainers, func(a, b moves.Move) int { return cmp.Compare(costs[a], costs[b]) })
	return gainers, nil
}

// apply makes a move, and gives the parameters that it makes active their usual values.
func apply(space *core.Space, from core.Point, m moves.Move) core.Point {
	p := moves.Apply(from, m)
	if !space.IsPoint(p) {
		return space.Complete(p, from)
	}
	return p
}
