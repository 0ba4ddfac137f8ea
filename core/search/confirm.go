package search

import (
	"cmp"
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
	// examined holds the examinations of those that have one, by point, and failures gets their faults.
	examined map[space.Hash]*eval.Examination
	failures *failureLog
	// hasExported says that some point was built from its export.
	hasExported bool
}

func newConfirmer(pl *pipeline.Pipeline, failures *failureLog) *confirmer {
	return &confirmer{
		pipeline: pl, failures: failures,
		confirmed: map[[2]space.Hash]eval.Metrics{}, examined: map[space.Hash]*eval.Examination{},
	}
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
	if failure, ok := errors.AsType[*eval.Failure](err); err == nil || ok && failure.Cause == eval.CauseMiscompile {
		err = cmp.Or(c.examine(ctx, evaluator, p), err)
	}
	if err != nil {
		return nil, err
	}
	if _, failure := pl.Scorer.Cost(fresh.Metrics); failure != nil {
		return nil, failure
	}
	return fresh.Metrics, nil
}

// examine asks the evaluator what it has found in a finalist, if it looks.
func (c *confirmer) examine(ctx context.Context, evaluator eval.Evaluator, p space.Point) error {
	examiner, ok := evaluator.(eval.Examiner)
	if !ok {
		return nil
	}
	examination, err := examiner.Examine(ctx, eval.Choice{Target: c.pipeline.Target, Point: &p})
	if errors.Is(err, errors.ErrUnsupported) || err == nil && examination == nil {
		return nil
	}
	if err != nil {
		return err
	}
	for _, fault := range examination.Faults {
		if err := c.failures.addFault(p, fault); err != nil {
			return err
		}
	}
	examination.Faults = nil
	c.examined[p.Hash()] = examination
	return nil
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
