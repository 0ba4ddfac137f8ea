package protocol

import (
	"github.com/attune/attune/core"
	"github.com/attune/attune/internal/protocol/wire"
)

func ChoicesToWire(choices []core.Choice) *wire.Choices {
	return &wire.Choices{Choices: each(choices, ChoiceToWire)}
}

func ChoicesFromWire(choices *wire.Choices) []core.Choice {
	return each(choices.GetChoices(), ChoiceFromWire)
}

func ChoiceToWire(c core.Choice) *wire.Choice {
	out := &wire.Choice{Target: c.Target}
	if c.Point != nil {
		out.Point = PointToWire(*c.Point)
	}
	return out
}

func ChoiceFromWire(c *wire.Choice) core.Choice {
	out := core.Choice{Target: c.GetTarget()}
	if c.GetPoint() != nil {
		out.Point = new(PointFromWire(c.GetPoint()))
	}
	return out
}

func ExportToWire(e *core.Export) *wire.Files { return &wire.Files{Files: e.Files, Command: e.Command} }

func ExportFromWire(f *wire.Files) *core.Export {
	return &core.Export{Files: f.GetFiles(), Command: f.GetCommand()}
}

func RebuiltToWire(metrics []core.Metrics) *wire.Rebuilt {
	return &wire.Rebuilt{Metrics: each(metrics, MetricsToWire)}
}

func RebuiltFromWire(r *wire.Rebuilt) []core.Metrics { return each(r.GetMetrics(), MetricsFromWire) }
