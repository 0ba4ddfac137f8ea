package astar

import (
	"context"
	"math"
	"slices"

	"github.com/attune/attune/core"
	"github.com/attune/attune/strategies/internal/begin"
)

// withModel measures a node only when its turn comes. A model leaves much out, so
// a child's turn is set by what its parent measured, plus the change that the
// model expects from one to the other. The estimate alone only rules nodes out.
func (a *search) withModel(ctx context.Context, bound float64) error {
	space := a.run.Space()
	// The model finds the way through a small tree sooner than chance would.
	size, _ := space.Size()
	starts, err := a.measure(ctx, begin.Points(a.run, int(min(float64(a.Draws), size/1000))))
	if err != nil {
		return err
	}
	slices.SortStableFunc(starts, core.ByCost)
	costs := map[core.Hash]float64{}
	a.open.add(&node{cost: bound, bound: bound, completion: a.best.Point}, 0)
	for {
		n := a.open.take()
		if n == nil {
			return nil
		}
		if a.Admissible && n.bound >= a.best.Cost || math.IsInf(n.bound, 1) || a.run.Pruned(n.Point) {
			continue
		}
		i := slices.IndexFunc(starts, func(t core.Trial) bool { return isBelow(t.Point, n.Point) })
		if i >= 0 && !isBelow(n.completion, n.Point) {
			n.completion = starts[i].Point
		}
		n.completion = space.Complete(n.Point, n.completion)
		cost, known := costs[n.completion.Hash()]
		if !known {
			trials, err := a.measure(ctx, []core.Point{n.completion})
			if err != nil {
				return err
			}
			// A failure says nothing of the node's other points.
			cost = trials[0].Cost
			if trials[0].Failure != nil {
				cost = n.cost
			}
			costs[n.completion.Hash()] = cost
		}
		if cost > n.cost && !known {
			n.cost = cost
			a.open.add(n, depth(n.Point))
			continue
		}
		if err := a.branch(ctx, n, cost); err != nil {
			return err
		}
	}
}

// branch opens the next children of a node that has measured at a cost.
func (a *search) branch(ctx context.Context, n *node, cost float64) error {
	children, more := a.expand(n)
	bounds, err := a.run.Estimate(ctx, children...)
	if err != nil {
		return err
	}
	n.cost = cost
	if more {
		a.open.add(n, depth(n.Point))
	}
	for i, child := range children {
		expected := cost + bounds[i] - n.bound
		a.open.add(&node{Point: child, cost: expected, bound: bounds[i], completion: n.completion}, depth(child))
	}
	return nil
}

// isBelow reports whether a point has all the values that a node has decided.
func isBelow(p, node core.Point) bool {
	for name, value := range node.Params {
		if p.Params[name] != value {
			return false
		}
	}
	return true
}
