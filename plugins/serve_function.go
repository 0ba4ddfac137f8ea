package plugins

import (
	"context"
	"encoding/json"
	"os"
	"path/filepath"

	"github.com/hashicorp/go-hclog"

	"github.com/attune/attune/core"
	"github.com/attune/attune/core/usage"
)

// ServeFunction is [ServeEvaluator] for an evaluator that only measures. Its space
// is the problem file's, and the setting timed lists its noisy metrics.
func ServeFunction(measure func(ctx context.Context, setup core.Setup, p core.Point) (core.Metrics, error)) {
	ServeEvaluator(EachTarget(func(_ context.Context, setup core.Setup, _ hclog.Logger) (core.Evaluator, error) {
		return &function{setup, measure}, nil
	}))
}

// A function is the evaluator that [ServeFunction] serves.
type function struct {
	setup   core.Setup
	measure func(context.Context, core.Setup, core.Point) (core.Metrics, error)
}

func (f *function) Describe(context.Context) (*core.Description, error) {
	d := &core.Description{
		Targets:     []core.Target{{Name: filepath.Base(os.Args[0]), Space: f.setup.Space}},
		MoreMetrics: true,
		Runs:        true,
		OnlyRuns:    true,
	}
	if timed, ok := f.setup.Settings["timed"]; ok {
		if err := json.Unmarshal(timed, &d.Timed); err != nil {
			return nil, usage.KeyErrorf("evaluator.timed", `must be a list of metrics, such as ["ms"]`)
		}
	}
	return d, nil
}

func (*function) Build(context.Context, core.Request) (*core.Build, error) { return &core.Build{}, nil }

func (f *function) Measure(ctx context.Context, request core.Request) (core.Metrics, error) {
	return f.measure(ctx, f.setup, request.Point)
}
