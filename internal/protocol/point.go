package protocol

import (
	"math"

	"github.com/attune/attune/core"
	"github.com/attune/attune/core/space"
	"github.com/attune/attune/internal/protocol/wire"
)

func valueToWire(v core.Value) *wire.Value {
	return &wire.Value{Int: v.Int, Name: v.Name, Kind: wire.Kind(v.Kind)}
}

func valueFromWire(v *wire.Value) core.Value {
	value := core.Value{Int: v.GetInt(), Name: v.GetName(), Kind: space.Kind(v.GetKind())}
	if value.Kind == space.KindReal && !math.IsNaN(value.Number()) {
		return core.RealValue(value.Number()) // Each language spells numbers in its own way.
	}
	return value
}

func PointToWire(p core.Point) *wire.Point {
	return &wire.Point{
		Sequence: p.Sequence,
		Parts:    eachValue(p.Parts, func(phases []string) *wire.Sequence { return &wire.Sequence{Phases: phases} }),
		Params:   eachValue(p.Params, valueToWire),
	}
}

func PointFromWire(p *wire.Point) core.Point {
	return core.Point{
		Sequence: p.GetSequence(),
		Parts:    eachValue(p.GetParts(), (*wire.Sequence).GetPhases),
		Params:   eachValue(p.GetParams(), valueFromWire),
	}
}

func PointsToWire(points []core.Point) *wire.Points {
	return &wire.Points{Points: each(points, PointToWire)}
}

func PointsFromWire(points *wire.Points) []core.Point { return each(points.GetPoints(), PointFromWire) }
