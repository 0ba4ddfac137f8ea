package search

import (
	"context"
	"errors"

	"github.com/attune/attune/core/eval"
	"github.com/attune/attune/core/space"
)

// A Remote is a target whose points are evaluated in another process. It is the
// means by which package plugins serves a strategy; a strategy has no use for it.
type Remote struct {
	Target, Group string
	Space         *space.Space
	// Seed is the run's, and Baseline, Objectives and Remaining are as a [Run] gives them.
	Seed       uint64
	Baseline   float64
	Objectives int
	Remaining  func() int
	Evaluate   func(ctx context.Context, points []space.Point) ([]eval.Trial, error)
	Estimate   func(ctx context.Context, nodes []space.Point) ([]float64, error)
}

// SearchRemotes calls a strategy's Search with a run over the targets. All that
// follows from the trials is worked out here, exactly as it is in the other process.
func SearchRemotes(ctx context.Context, strategy Strategy, targets []Remote, share ShareFunc) error {
	var members []Run
	for _, t := range targets {
		base := newRunBase(t.Space, t.Seed, []string{t.Target}, t.Group, t.Baseline)
		base.objectives = max(1, t.Objectives)
		members = append(members, &remoteRun{base, t})
	}
	runs := newRunSet(ctx, members, share)
	defer runs.close()
	run, err := runs.overAll()
	if err != nil {
		return err
	}
	return strategy.Search(ctx, run)
}

// A remoteRun is the [Run] over one Remote.
type remoteRun struct {
	*runBase
	remote Remote
}

func (r *remoteRun) Remaining() int { return r.remote.Remaining() }

func (r *remoteRun) Estimate(ctx context.Context, nodes ...space.Point) ([]float64, error) {
	return r.remote.Estimate(ctx, nodes)
}

func (r *remoteRun) Evaluate(ctx context.Context, points ...space.Point) ([]eval.Trial, error) {
	trials, err := r.remote.Evaluate(ctx, points)
	for _, t := range trials {
		wasPruned := t.Failure != nil && t.Failure.Cause == eval.CausePruned
		if !wasPruned {
			err = errors.Join(err, r.tried.add(t.Point.Hash(), t))
		}
	}
	return trials, err
}
