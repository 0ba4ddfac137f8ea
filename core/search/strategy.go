package search

import (
	"context"
	"iter"
	"math/rand/v2"

	"github.com/attune/attune/core/eval"
	"github.com/attune/attune/core/space"
)

// A Strategy proposes points. Search is called once for each target, for
// several at a time, and keeps no state between calls: a run resumes by being
// replayed against the store.
type Strategy interface {
	// Search returns the first error from [Run.Evaluate], or nil if it has
	// nothing more to try. It returns [StopExhausted] if it has shown that every
	// point leads to a state that it has tried.
	Search(ctx context.Context, run Run) error
}

// A JointStrategy searches all targets together, if Joint returns true. Search
// is then called once, with a run over all of them, and can narrow it with
// [Run.Over]. Its runs answer for old points even when their budget or their space
// is used up.
type JointStrategy interface {
	Strategy
	Joint() bool
}

// A FrontStrategy can search for several objectives at once, if SearchesFronts returns true. It reads
// [eval.Trial.Costs]. Any other strategy is given such a problem through [SearchWeightedSums].
type FrontStrategy interface {
	Strategy
	SearchesFronts() bool
}

// searchByObjectives calls a strategy in the way that suits the number of objectives.
func searchByObjectives(ctx context.Context, run Run, strategy Strategy) error {
	if s, ok := strategy.(FrontStrategy); run.Objectives() == 1 || ok && s.SearchesFronts() {
		return strategy.Search(ctx, run)
	}
	return SearchWeightedSums(ctx, run, strategy)
}

func isJoint(s Strategy) bool {
	joint, ok := s.(JointStrategy)
	return ok && joint.Joint()
}

// A Run is a strategy's view of one search. It is for one goroutine.
type Run interface {
	Space() *space.Space
	// Rand is the only source of chance that a strategy may use.
	Rand() *rand.Rand
	// Seed returns the two words that Rand began from, for a library that wants
	// a seed of its own.
	Seed() (run, targets uint64)
	// Baseline is the baseline's cost, or NaN if there is none.
	Baseline() float64
	// Objectives is their number. With several, a trial has a cost for each.
	Objectives() int
	// Remaining is the number of new points that the budget still allows.
	Remaining() int
	// Evaluate returns the trials of the points, in order, working on several at
	// once. A point that was asked for before costs no budget. Once the run is
	// over it returns an error, which Search passes on.
	Evaluate(ctx context.Context, points ...space.Point) ([]eval.Trial, error)
	// Estimate returns the best cost that the evaluator's model expects at or
	// below each node, or nil if it has no model. It costs no budget.
	Estimate(ctx context.Context, nodes ...space.Point) ([]float64, error)

	// Tried reports whether this run has evaluated a point.
	Tried(p space.Point) bool
	// Pruned reports whether a node is at or past a [eval.Failure.Limit] that this run
	// has met. Evaluate fails a new point of that kind at once, for no budget.
	Pruned(node space.Point) bool
	// Untried yields the points that are neither tried nor pruned, in the order
	// of the tree, shorter sequences first. They have no parts.
	Untried() iter.Seq[space.Point]
	// Draw returns one of those points at random, or false if none is left.
	Draw() (space.Point, bool)

	// Targets names those that the run is over.
	Targets() []string
	// Over returns the run over some targets of a joint search. With several, the
	// space is what theirs have in common, and a cost is the mean of theirs, each
	// divided by the size of its baseline's. A point is then a trial of each, and
	// the run is over once any of theirs is.
	Over(targets ...string) (Run, error)

	// Group is the problem's group of the run's first target, or "".
	Group() string
	// Share offers a point for all of the run's targets, as that of a group or, with
	// "", of everything. The last offer for each is judged after the search, on
	// the held-out targets too. It may be made when the run is over.
	Share(group string, p space.Point) error

	// Only attune implements Run, so that it can gain methods.
	base() *runBase
}
