package core

import (
	"context"

	"github.com/attune/attune/core/eval"
	"github.com/attune/attune/core/search"
)

type (
	// A Config is one run: its evaluators, objective, strategy and budget.
	Config = search.Config
	// An Objective is an expression over metrics.
	Objective = eval.Objective
	// A Pool lends evaluators on other machines.
	Pool = eval.Pool
	// An Event is news of one target, for a Config's Observe.
	Event = search.Event
	// A Result is the end of a run.
	Result = search.Result
	// A TargetResult is the end of the search of one target.
	TargetResult = search.TargetResult
	// A Score is how good a point, or the baseline, is.
	Score = search.Score
)

// Tune searches every target and returns the winners.
func Tune(ctx context.Context, config Config) (*Result, error) { return search.Tune(ctx, config) }
