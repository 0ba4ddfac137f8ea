package pipeline

import (
	"context"

	"github.com/attune/attune/core/eval"
)

// An EvaluatorGroup is a share of this machine's evaluators, which works on one target after
// another. Evaluators stay with a group, because one is fast only on a target whose states it holds.
type EvaluatorGroup struct {
	idle chan eval.Evaluator
}

// NewEvaluatorGroup returns a group of idle evaluators.
func NewEvaluatorGroup(evaluators ...eval.Evaluator) *EvaluatorGroup {
	g := &EvaluatorGroup{idle: make(chan eval.Evaluator, len(evaluators))}
	for _, evaluator := range evaluators {
		g.Release(evaluator)
	}
	return g
}

// Acquire waits for an idle evaluator.
func (g *EvaluatorGroup) Acquire(ctx context.Context) (eval.Evaluator, error) {
	if ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}
	select {
	case evaluator := <-g.idle:
		return evaluator, nil
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	}
}

// Release makes an evaluator idle.
func (g *EvaluatorGroup) Release(evaluator eval.Evaluator) { g.idle <- evaluator }
