package search

import (
	"context"
	"slices"

	"github.com/attune/attune/core/eval"
	"github.com/attune/attune/core/pareto"
	"github.com/attune/attune/core/search/internal/pipeline"
)

// An archive has the finalists of a search with several objectives: the trials that fewer than
// maxFinalists others are as good as. Those behind the front take the place of any that are rejected.
type archive struct{ entries []*archived }

type archived struct {
	pipeline.Trial
	// coveredBy counts the trials that are no worse in any objective.
	coveredBy int
	// confirmed is set once the point has been built afresh.
	confirmed *FrontPoint
}

func costsOfArchived(a *archived) []float64 { return a.Costs }

// add takes a trial that has succeeded.
func (a *archive) add(t pipeline.Trial) {
	added := &archived{Trial: t}
	for _, entry := range a.entries {
		if !t.Code.IsZero() && entry.Code == t.Code {
			return
		}
		if pareto.Covers(entry.Costs, t.Costs) {
			added.coveredBy++
		}
	}
	for _, entry := range a.entries {
		if pareto.Dominates(t.Costs, entry.Costs) {
			entry.coveredBy++
		}
	}
	a.entries = append(a.entries, added)
	a.entries = slices.DeleteFunc(a.entries, func(entry *archived) bool { return entry.coveredBy >= maxFinalists })
}

// selectFront sets the front of the target's result, and as its best the point that is so in the first objective.
func (s *selector) selectFront(ctx context.Context) error {
	objective := s.target.scorer.Objective
	var points []FrontPoint
	if s.fallback != nil {
		costs := s.target.scorer.Costs(s.fallback.Metrics)
		points = append(points, FrontPoint{Objectives: objective.Values(costs), Metrics: s.fallback.Metrics})
	}
	confirmed, err := s.confirmFront(ctx, points)
	if err != nil {
		return err
	}
	result := &s.log.result
	result.Pareto = newFront(s.target, append(points, confirmed...))
	if result.Pareto != nil {
		first := result.Pareto.Points[0]
		result.Best = &Score{Objective: first.Objectives[0], Metrics: first.Metrics, Point: first.Point}
	}
	return nil
}

// newFront keeps the points that no other dominates. It returns nil for none.
func newFront(t *targetState, points []FrontPoint) *Front {
	objective := t.scorer.Objective
	costsOf := func(p FrontPoint) []float64 { return objective.Values(p.Objectives) }
	points = pareto.Front(points, costsOf)
	if points == nil {
		return nil
	}
	var costs [][]float64
	for _, p := range points {
		costs = append(costs, costsOf(p))
	}
	reference := objective.Values(objective.Reference)
	if reference == nil {
		reference = pareto.Reference(costs)
	}
	front := &Front{Points: points, Hypervolume: pareto.Hypervolume(costs, reference)}
	front.Reference = objective.Values(reference)
	if t.baseline != nil {
		front.Baseline = t.baseline.Metrics
	}
	return front
}

// confirmFront builds the archive's front afresh, but for what the baseline covers, until no point of it is rejected.
func (s *selector) confirmFront(ctx context.Context, baseline []FrontPoint) (points []FrontPoint, err error) {
	entries := s.log.archive.entries
	for _, p := range baseline {
		costs := s.target.scorer.Values(p.Objectives)
		entries = slices.DeleteFunc(entries, func(entry *archived) bool { return pareto.Covers(costs, entry.Costs) })
	}
	for isSettled := false; !isSettled; {
		isSettled = true
		for _, entry := range pareto.Front(entries, costsOfArchived) {
			if entry.confirmed != nil {
				continue
			}
			entry.confirmed, err = s.confirmFrontPoint(ctx, entry.Trial)
			if err != nil {
				return nil, err
			}
			if entry.confirmed != nil {
				points = append(points, *entry.confirmed)
				continue
			}
			entries = slices.DeleteFunc(entries, func(other *archived) bool { return other == entry })
			isSettled = false
		}
	}
	return points, nil
}

// confirmFrontPoint returns nil for a point that is rejected.
func (s *selector) confirmFrontPoint(ctx context.Context, t pipeline.Trial) (*FrontPoint, error) {
	p := withoutDormant(t.Trial)
	isReplayed := s.log.replayed[t.Point.Hash()] && !s.target.isTimed()
	metrics, failure, err := s.confirmer.confirm(ctx, p, t.Code)
	if err == nil && failure == nil && s.target.isTimed() {
		// A point may have come to the front by luck, so its times are taken again.
		var again eval.Trial
		again, err = s.pipeline.MeasureAfresh(ctx, p, frontRuns)
		metrics, failure = again.Metrics, again.Failure
	}
	switch {
	case err != nil:
		return nil, err
	case failure != nil && isReplayed && contradictsTrial(failure):
		return nil, errStale
	case failure != nil:
		return nil, s.log.failures.addRejected(ctx, p, failure)
	}
	costs := s.target.scorer.Costs(metrics)
	isUnsteady := !s.target.isTimed() && !s.confirmer.hasExported && !slices.Equal(costs, t.Costs)
	if isUnsteady && isReplayed {
		return nil, errStale
	}
	s.log.result.Unsteady = s.log.result.Unsteady || isUnsteady
	if x := s.confirmer.examined[p.Hash()]; x != nil && x.Mended != nil {
		p = *x.Mended
		s.confirmer.examined[p.Hash()] = x
	}
	return &FrontPoint{Objectives: s.target.scorer.Values(costs), Metrics: metrics, Point: &p}, nil
}

// frontRuns is how often a timed point of a front is measured for its result.
const frontRuns = 5
