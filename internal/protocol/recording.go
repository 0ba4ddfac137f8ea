package protocol

import (
	"github.com/attune/attune/core/eval"
	"github.com/attune/attune/internal/protocol/wire"
)

func recordingToWire(r *eval.Recording) *wire.Recording {
	if r == nil {
		return nil
	}
	return &wire.Recording{
		Metrics:      eachValue(r.Metrics, numbersToWire),
		Repeats:      eachValue(r.Repeats, repeatsToWire),
		BuildSeconds: r.BuildSeconds,
		RunSeconds:   r.RunSeconds,
	}
}

func recordingFromWire(r *wire.Recording) *eval.Recording {
	if r == nil {
		return nil
	}
	return &eval.Recording{
		Metrics:      eachValue(r.GetMetrics(), (*wire.Numbers).GetValues),
		Repeats:      eachValue(r.GetRepeats(), repeatsFromWire),
		BuildSeconds: r.GetBuildSeconds(),
		RunSeconds:   r.GetRunSeconds(),
	}
}

func numbersToWire(values []float64) *wire.Numbers { return &wire.Numbers{Values: values} }

func repeatsToWire(rows [][]float64) *wire.Repeats {
	return &wire.Repeats{Rows: each(rows, numbersToWire)}
}

func repeatsFromWire(r *wire.Repeats) [][]float64 {
	return each(r.GetRows(), (*wire.Numbers).GetValues)
}
