// Package astar searches the tree best first, by g + h. g is the measured cost
// of a node, completed with starting values or taken as a prefix. h is the
// further change that is expected below it: from the evaluator's estimate if it
// has one, and otherwise from what the nodes of each depth have gained so far.
package astar

import (
	"context"
	"iter"
	"math"
	"slices"

	"github.com/attune/attune/core"
	"github.com/attune/attune/strategies/internal/begin"
)

// Strategy holds the options.
type Strategy struct {
	Draws      int  `json:"draws" min:"1" max:"100000" doc:"Without a start, take starting values from the best of so many random points."`
	Width      int  `json:"width" min:"1" max:"100000" doc:"Children that a node gets at once. One that has more waits for another turn."`
	Admissible bool `json:"admissible" doc:"Trust the evaluator's estimate never to be worse than the truth, and stop when no node can win."`
}

// New returns the default options.
func New() *Strategy { return &Strategy{Draws: 12, Width: 4, Admissible: true} }

// A node is a partial point that has children left to give.
type node struct {
	core.Point
	// cost is g or, with a model, g + h.
	cost float64
	// With a model, bound is its estimate, and completion has values for the parameters that are open.
	bound      float64
	completion core.Point
	// next yields the children, once the node has been expanded.
	next func() (core.Point, bool)
}

type search struct {
	*Strategy
	run  core.Run
	open frontier
	// best has the values with which nodes are completed.
	best core.Trial
	// stops end the iterators of the nodes that are not used up.
	stops map[*node]func()
	// shallowest holds the least depth at which each state has been met.
	shallowest map[core.Hash]int
}

// Search implements [core.Strategy].
func (s *Strategy) Search(ctx context.Context, run core.Run) error {
	a := &search{
		Strategy:   s,
		run:        run,
		best:       core.Trial{Point: run.Space().Start, Cost: math.Inf(1)},
		stops:      map[*node]func(){},
		shallowest: map[core.Hash]int{},
	}
	defer func() {
		for _, stop := range a.stops {
			stop()
		}
	}()
	bound, err := run.Estimate(ctx, core.Point{})
	if err != nil {
		return err
	}
	if bound != nil {
		return a.withModel(ctx, bound[0])
	}
	return a.withoutModel(ctx)
}

// withoutModel measures each child as it is made.
func (a *search) withoutModel(ctx context.Context) error {
	var err error
	a.best, err = begin.Best(ctx, a.run, a.Draws)
	if err != nil {
		return err
	}
	// A start is a node too, and one with a sequence lies deep in the tree.
	if _, err := a.measureAndOpen(ctx, append([]core.Point{{}, a.best.Point}, a.run.Space().Starts...)); err != nil {
		return err
	}
	for n := a.open.take(); n != nil; n = a.open.take() {
		first := n.next == nil
		children, more := a.expand(n)
		if len(children) == 0 {
			continue
		}
		costs, err := a.measureAndOpen(ctx, children)
		if err != nil {
			return err
		}
		slices.Sort(costs)
		if first {
			a.open.learn(depth(n.Point), depth(children[0]), costs[0]-n.cost)
		}
		if more {
			// The best of the next few is expected to be a little behind these.
			n.cost = costs[len(costs)/3]
			a.open.add(n, depth(children[0]))
		}
	}
	return nil
}

// measureAndOpen measures nodes, and opens those that can lead somewhere new.
func (a *search) measureAndOpen(ctx context.Context, nodes []core.Point) (costs []float64, err error) {
	space := a.run.Space()
	points := make([]core.Point, len(nodes))
	for i, n := range nodes {
		points[i] = a.complete(n)
	}
	trials, err := a.measure(ctx, points)
	for i, t := range trials {
		costs = append(costs, t.Cost)
		if space.IsPoint(nodes[i]) && (len(nodes[i].Sequence) == space.MaxLength || a.metBefore(t)) {
			continue
		}
		a.open.add(&node{Point: nodes[i], cost: t.Cost}, depth(nodes[i]))
	}
	return costs, err
}

// complete takes the open parameters from the best point so far, which at first
// is the start.
func (a *search) complete(node core.Point) core.Point {
	return a.run.Space().Complete(node, a.best.Point)
}

// metBefore reports whether a sequence that is no longer has led to the same state.
func (a *search) metBefore(t core.Trial) bool {
	if len(t.Trace) == 0 {
		return false
	}
	state := core.HashOf(t.Trace.End().String(), core.Point{Params: t.Point.Params}.Hash().String())
	if length, met := a.shallowest[state]; met && length <= len(t.Point.Sequence) {
		return true
	}
	a.shallowest[state] = len(t.Point.Sequence)
	return false
}

func (a *search) measure(ctx context.Context, points []core.Point) ([]core.Trial, error) {
	trials, err := a.run.Evaluate(ctx, points...)
	for _, t := range trials {
		a.best = slices.MinFunc([]core.Trial{a.best, t}, core.ByCost)
	}
	return trials, err
}

// expand returns the node's next children, and whether it may have more.
func (a *search) expand(n *node) (children []core.Point, more bool) {
	if n.next == nil {
		n.next, a.stops[n] = iter.Pull(diverseChildren(a.run, n.Point, a.Width))
	}
	for len(children) < a.Width {
		child, ok := n.next()
		if !ok {
			delete(a.stops, n)
			return children, false
		}
		children = append(children, child)
	}
	return children, true
}

func depth(node core.Point) int { return len(node.Params) + len(node.Sequence) }
