package search

import (
	"context"
	"errors"
	"maps"

	"github.com/attune/attune/core/eval"
	"github.com/attune/attune/core/search/internal/pipeline"
	"github.com/attune/attune/core/space"
	"github.com/attune/attune/core/timing"
)

// A confirmer builds a finalist from scratch, and once more as the user will.
type confirmer struct {
	pipeline *pipeline.Pipeline
	// confirmed holds the metrics of those that have passed, by point and code.
	confirmed map[[2]space.Hash]eval.Metrics
	// hasExported says that some point was built from its export.
	hasExported bool
}

func newConfirmer(pl *pipeline.Pipeline) *confirmer {
	return &confirmer{pipeline: pl, confirmed: map[[2]space.Hash]eval.Metrics{}}
}

// confirm takes a point, and the code that its trial had. It returns the metrics of the last
// build, which are the ones to report, or else the point's failure.
func (c *confirmer) confirm(ctx context.Context, p space.Point, code space.Hash) (eval.Metrics, *eval.Failure, error) {
	key := [2]space.Hash{p.Hash(), code}
	if metrics, ok := c.confirmed[key]; ok {
		return metrics, nil, nil
	}
	metrics, err := c.buildTwice(ctx, p, code)
	if failure, ok := errors.AsType[*eval.Failure](err); ok {
		return nil, failure, nil
	}
	if err != nil {
		return nil, nil, err
	}
	c.confirmed[key] = metrics
	return metrics, nil, nil
}

func (c *confirmer) buildTwice(ctx context.Context, p space.Point, code space.Hash) (eval.Metrics, error) {
	pl := c.pipeline
	evaluator, err := pl.Evaluators.Acquire(ctx)
	if err != nil {
		return nil, err
	}
	defer pl.Evaluators.Release(evaluator)

	fresh, err := pl.Fresh(ctx, evaluator, p)
	if err != nil {
		return nil, err
	}
	if fresh.Failure != nil {
		return nil, fresh.Failure
	}
	if fresh.Code != code && !code.IsZero() {
		return nil, &eval.Failure{Cause: eval.CauseUnstable, Message: "a second build gave different code"}
	}

	if pl.Timer != nil {
		unlock, err := timing.LockMachine(ctx, false)
		if err != nil {
			return nil, err
		}
		defer unlock()
	}
	shipped, err := rebuild(ctx, evaluator, []eval.Choice{{Target: pl.Target, Point: &p}})
	if len(shipped) > 0 {
		maps.Copy(fresh.Metrics, shipped[0])
		c.hasExported = true
	}
	if err != nil {
		return nil, err
	}
	if _, failure := pl.Scorer.Cost(fresh.Metrics); failure != nil {
		return nil, failure
	}
	return fresh.Metrics, nil
}

// rebuild builds choices from their export. It returns nothing for an evaluator that has none.
func rebuild(ctx context.Context, evaluator eval.Evaluator, choices []eval.Choice) ([]eval.Metrics, error) {
	exporter, ok := evaluator.(eval.Exporter)
	if !ok {
		return nil, nil
	}
	metrics, err := exporter.Rebuild(ctx, choices)
	if errors.Is(err, errors.ErrUnsupported) {
		return nil, nil
	}
	return metrics, err
}
