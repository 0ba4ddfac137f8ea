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
	// Instances are the inputs that points race over.
	Instances = eval.Instances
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
	// A Front is the result of a search with several objectives.
	Front = search.Front
	// A Tuner lets the caller own the loop, with Ask and Tell.
	Tuner = search.Tuner
)

// InstanceParam is the parameter by which an evaluator is told the instance to run a point on.
const InstanceParam = eval.InstanceParam

// Tune searches every target and returns the winners.
func Tune(ctx context.Context, config Config) (*Result, error) { return search.Tune(ctx, config) }

// NewTuner starts a strategy on a space. Each point is to be told so many costs.
func NewTuner(def SpaceDef, strategy Strategy, objectives int, seed uint64) (*Tuner, error) {
	return search.NewTuner(def, strategy, objectives, seed)
}
