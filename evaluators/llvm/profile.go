package llvm

import (
	"context"

	"github.com/attune/attune/core"
	"github.com/attune/attune/evaluators/arm"
)

// profile runs a program on the simulator, and returns its metrics with each function's share of them.
// The search then credits each function apart, and spends nothing on one that never runs.
func profile(ctx context.Context, check *arm.Check, program []byte) (core.Metrics, error) {
	outcome, err := check.Run(ctx, program)
	if err != nil {
		return nil, err
	}
	metrics := outcome.Metrics
	// A function could seem to gain by leaving its work to the library. The profile does not say who
	// has called that, so all pay for what it does beyond the baseline's.
	addedToLibrary := func(all, own string) float64 {
		baseline := check.Baseline.Metrics
		return max(0, metrics[all]-metrics[own]-(baseline[all]-baseline[own]))
	}
	for _, f := range outcome.Profile.Functions {
		if f.Library {
			continue
		}
		for metric, count := range map[string]uint64{"instructions": f.Instructions, "cycles": f.Cycles} {
			own := "own_" + metric
			metrics[core.PartMetric(own, f.Name)] += float64(count)
			metrics[core.PartMetric(metric, f.Name)] += float64(count) + addedToLibrary(metric, own)
		}
	}
	return metrics, nil
}
