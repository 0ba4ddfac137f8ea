package search

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/attune/attune/core/eval"
	"github.com/attune/attune/core/space"
)

// A jointRun is the [Run] over several targets. Its trials are theirs too.
type jointRun struct {
	*runBase
	members []Run
}

func newJointRun(members []Run) (*jointRun, error) {
	var spaces []*space.Space
	baseline := 0.0
	for _, member := range members {
		spaces = append(spaces, member.Space())
		baseline += relativeCost(member.Baseline(), member.Baseline()) / float64(len(members))
	}
	targets := targetsOf(members)
	common, err := space.Common(spaces, targets)
	if err != nil {
		return nil, err
	}
	seed, _ := members[0].Seed()
	return &jointRun{newRunBase(common, seed, targets, members[0].Group(), baseline), members}, nil
}

// relativeCost leaves a cost as it is where there is no baseline to divide by.
func relativeCost(cost, baseline float64) float64 {
	if scale := math.Abs(baseline); scale > 0 {
		return cost / scale
	}
	return cost
}

// shareOfMean is what one member's cost adds to the run's.
func (r *jointRun) shareOfMean(member Run, cost float64) float64 {
	return relativeCost(cost, member.Baseline()) / float64(len(r.members))
}

func (r *jointRun) Remaining() int {
	least := math.MaxInt
	for _, member := range r.members {
		least = min(least, member.Remaining())
	}
	return least
}

func (r *jointRun) Evaluate(ctx context.Context, points ...space.Point) ([]eval.Trial, error) {
	var trials []eval.Trial
	for _, p := range points {
		if err := r.checkProposal(p); err != nil {
			return nil, err
		}
		trials = append(trials, eval.Trial{Point: r.space.Normalize(p)})
	}
	// A target whose budget ends does not keep the points from the others.
	var firstErr error
	for m, member := range r.members {
		own, err := member.Evaluate(ctx, points...)
		firstErr = cmp.Or(firstErr, err)
		for i, t := range own {
			trials[i].Cost += r.shareOfMean(member, t.Cost)
			trials[i].Failure = cmp.Or(trials[i].Failure, t.Failure)
			trials[i].Trace = joinTraces(trials[i], t, m == 0)
		}
	}
	if firstErr != nil {
		return nil, firstErr
	}
	for _, t := range trials {
		firstErr = cmp.Or(firstErr, r.tried.add(t.Point.Hash(), t))
	}
	return trials, firstErr
}

// joinTraces gives a trace in which a phase is active if it is in either. A
// target that put independent phases in another order leaves no common trace.
func joinTraces(joint, member eval.Trial, isFirstMember bool) eval.Trace {
	if !slices.Equal(joint.Point.Sequence, member.Point.Sequence) {
		return nil
	}
	if !isFirstMember && len(joint.Trace) != len(member.Trace) {
		return nil
	}
	joined := slices.Clone(member.Trace)
	for i := range joint.Trace {
		joined[i] = space.HashOf(joint.Trace[i][:], member.Trace[i][:])
	}
	return joined
}

func (r *jointRun) Estimate(ctx context.Context, nodes ...space.Point) ([]float64, error) {
	means := make([]float64, len(nodes))
	for _, member := range r.members {
		costs, err := member.Estimate(ctx, nodes...)
		if costs == nil || err != nil {
			return nil, err
		}
		for i, cost := range costs {
			means[i] += r.shareOfMean(member, cost)
		}
	}
	return means, nil
}
