package plugins

import (
	"maps"
	"slices"

	"github.com/attune/attune/core"
	"github.com/attune/attune/plugins/internal/wire"
)

func pointsFromWire(points *wire.Points) []core.Point { return each(points.GetPoints(), pointFromWire) }

func trialToWire(t core.Trial, proposed core.Point) *wire.Trial {
	out := &wire.Trial{
		Cost: t.Cost, Unguarded: t.Unguarded, Metrics: t.Metrics, Trace: traceToWire(t.Trace),
		Parts: each(t.Parts, func(p core.Part) *wire.PartCost {
			return &wire.PartCost{Name: p.Name, Trace: traceToWire(p.Trace), Cost: p.Cost}
		}),
	}
	// Only phases are ever put in another order.
	if !slices.Equal(t.Point.Sequence, proposed.Sequence) || !maps.EqualFunc(t.Point.Parts, proposed.Parts, slices.Equal) {
		out.Point = pointToWire(t.Point)
	}
	if t.Failure != nil {
		out.Failure = failureToWire(t.Failure)
	}
	return out
}

func trialFromWire(t *wire.Trial, proposed core.Point) core.Trial {
	out := core.Trial{
		Point: proposed.Clone(), Cost: t.GetCost(), Unguarded: t.Unguarded, Metrics: t.GetMetrics(), Trace: traceFromWire(t.GetTrace()),
		Parts: each(t.GetParts(), func(p *wire.PartCost) core.Part {
			return core.Part{Name: p.GetName(), Trace: traceFromWire(p.GetTrace()), Cost: p.GetCost()}
		}),
	}
	if t.GetPoint() != nil {
		out.Point = pointFromWire(t.GetPoint())
	}
	if t.GetFailure() != nil {
		out.Failure = failureFromWire(t.GetFailure())
	}
	return out
}
