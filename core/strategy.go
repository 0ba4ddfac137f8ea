package core

import (
	"cmp"
	"context"

	"github.com/attune/attune/core/eval"
	"github.com/attune/attune/core/search"
)

type (
	// A Strategy proposes points, in its method Search(ctx, run).
	Strategy = search.Strategy
	// A JointStrategy searches all targets together.
	JointStrategy = search.JointStrategy
	// A FrontStrategy searches for several objectives at once.
	FrontStrategy = search.FrontStrategy
	// A Run is a strategy's view of one search: its space, its chance, and Evaluate.
	Run = search.Run
	// A Trial is a point with its cost, or its failure.
	Trial = eval.Trial
	// A Part is the share of one part, such as a function, in a trial.
	Part = eval.Part
	// A Stop is the reason why a search ended.
	Stop = search.Stop
)

// The reasons to stop.
const (
	StopBudget      = search.StopBudget
	StopExhausted   = search.StopExhausted
	StopConverged   = search.StopConverged
	StopTime        = search.StopTime
	StopInterrupted = search.StopInterrupted
)

// ByCost orders trials, the best first and failures last.
func ByCost(a, b Trial) int { return cmp.Compare(a.Cost, b.Cost) }

// SearchWeightedSums lets a strategy that knows only one cost search for a front.
func SearchWeightedSums(ctx context.Context, run Run, strategy Strategy) error {
	return search.SearchWeightedSums(ctx, run, strategy)
}
