package core

import (
	"context"
	"iter"
	"math/rand/v2"
)

// A Strategy proposes points. Search is called once for each target, for
// several at a time, and keeps no state between calls: a run resumes by being
// replayed against the store.
type Strategy interface {
	// Search returns the first error from [Run.Evaluate], or nil if it has
	// nothing more to try.
	Search(ctx context.Context, run Run) error
}

// A Run is a strategy's view of one search. It is for one goroutine.
type Run interface {
	Space() *Space
	// Rand is the only source of chance that a strategy may use.
	Rand() *rand.Rand
	// Remaining is the number of new points that the budget still allows.
	Remaining() int
	// Evaluate returns the trials of the points, in order, working on several at
	// once. A point that was asked for before costs no budget. Once the run is
	// over it returns an error, which Search passes on.
	Evaluate(ctx context.Context, points ...Point) ([]Trial, error)
	// Estimate returns the best cost that the evaluator's model expects at or
	// below each node, or nil if it has no model. It costs no budget.
	Estimate(ctx context.Context, nodes ...Point) ([]float64, error)

	// Tried reports whether this run has evaluated a point.
	Tried(p Point) bool
	// Pruned reports whether a node is at or past a [Failure.Limit] that this run
	// has met. Evaluate fails a new point of that kind at once, for no budget.
	Pruned(node Point) bool
	// Untried yields the points that are neither tried nor pruned, in the order
	// of the tree, shorter sequences first. They have no parts.
	Untried() iter.Seq[Point]
	// Draw returns one of those points at random, or false if none is left.
	Draw() (Point, bool)

	// Only attune implements Run, so that it can gain methods.
	sealed()
}

// A Stop is the reason why a search ended.
type Stop string

// The reasons to stop.
const (
	StopBudget      Stop = "budget"
	StopExhausted   Stop = "exhausted" // every point was tried or pruned
	StopConverged   Stop = "converged" // the strategy had nothing new to try
	StopTime        Stop = "time"
	StopInterrupted Stop = "interrupted"
)

// stopped carries a Stop through a strategy as an error.
type stopped struct{ reason Stop }

func (s stopped) Error() string { return "the run is over: " + string(s.reason) }
