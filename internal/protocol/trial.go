package protocol

import (
	"maps"
	"slices"

	"github.com/attune/attune/core"
	"github.com/attune/attune/internal/protocol/wire"
)

// TrialToWire leaves the point out if it is the one that was proposed.
func TrialToWire(t core.Trial, proposed core.Point) *wire.Trial {
	out := &wire.Trial{
		Cost:      t.Cost,
		Costs:     t.Costs,
		Unguarded: t.Unguarded,
		Metrics:   t.Metrics,
		Trace:     traceToWire(t.Trace),
		Parts: each(t.Parts, func(p core.Part) *wire.PartCost {
			return &wire.PartCost{Name: p.Name, Trace: traceToWire(p.Trace), Cost: p.Cost, Costs: p.Costs}
		}),
	}
	sameSequence := slices.Equal(t.Point.Sequence, proposed.Sequence)
	sameParts := maps.EqualFunc(t.Point.Parts, proposed.Parts, slices.Equal)
	if !sameSequence || !sameParts || !maps.Equal(t.Point.Params, proposed.Params) {
		out.Point = PointToWire(t.Point)
	}
	if t.Failure != nil {
		out.Failure = FailureToWire(t.Failure)
	}
	return out
}

func TrialFromWire(t *wire.Trial, proposed core.Point) core.Trial {
	out := core.Trial{
		Point:     proposed.Clone(),
		Cost:      t.GetCost(),
		Costs:     t.GetCosts(),
		Unguarded: t.Unguarded,
		Metrics:   t.GetMetrics(),
		Trace:     traceFromWire(t.GetTrace()),
		Parts: each(t.GetParts(), func(p *wire.PartCost) core.Part {
			return core.Part{Name: p.GetName(), Trace: traceFromWire(p.GetTrace()), Cost: p.GetCost(), Costs: p.GetCosts()}
		}),
	}
	if t.GetPoint() != nil {
		out.Point = PointFromWire(t.GetPoint())
	}
	if t.GetFailure() != nil {
		out.Failure = FailureFromWire(t.GetFailure())
	}
	return out
}
