package protocol

import (
	"github.com/attune/attune/core"
	"github.com/attune/attune/internal/protocol/wire"
)

func valueToWire(v core.Value) *wire.Value   { return &wire.Value{Int: v.Int, Name: v.Name} }
func valueFromWire(v *wire.Value) core.Value { return core.Value{Int: v.GetInt(), Name: v.GetName()} }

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
