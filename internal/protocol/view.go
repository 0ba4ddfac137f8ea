package protocol

import (
	"github.com/attune/attune/core"
	"github.com/attune/attune/internal/protocol/wire"
)

func ViewsToWire(views []core.View) *wire.Views { return &wire.Views{Views: each(views, viewToWire)} }

func ViewsFromWire(views *wire.Views) []core.View { return each(views.GetViews(), viewFromWire) }

func viewToWire(v core.View) *wire.View {
	return &wire.View{Name: Text(v.Name), Steps: each(v.Steps, stepToWire), Baseline: v.Baseline}
}

func viewFromWire(v *wire.View) core.View {
	return core.View{Name: v.GetName(), Steps: each(v.GetSteps(), stepFromWire), Baseline: v.GetBaseline()}
}

func stepToWire(s core.Step) *wire.Step {
	return &wire.Step{Phase: s.Phase, Metrics: s.Metrics, Blocks: each(s.Blocks, blockToWire)}
}

func stepFromWire(s *wire.Step) core.Step {
	return core.Step{Phase: s.GetPhase(), Metrics: s.GetMetrics(), Blocks: each(s.GetBlocks(), blockFromWire)}
}

func blockToWire(b core.Block) *wire.Block {
	return &wire.Block{Label: b.Label, Lines: each(b.Lines, Text), Successors: b.Successors, Runs: b.Runs}
}

func blockFromWire(b *wire.Block) core.Block {
	return core.Block{Label: b.GetLabel(), Lines: b.GetLines(), Successors: b.GetSuccessors(), Runs: b.GetRuns()}
}
