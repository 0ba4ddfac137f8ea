package toy

import (
	"context"

	"github.com/attune/attune/core"
)

// Several is an evaluator of many targets, whose metrics come from one function.
type Several struct {
	core.Description
	Metrics func(target string, p core.Point) core.Metrics
}

// Describe implements [core.Evaluator].
func (s *Several) Describe(context.Context) (*core.Description, error) { return &s.Description, nil }

// Build implements [core.Evaluator].
func (s *Several) Build(_ context.Context, request core.Request) (*core.Build, error) {
	return &core.Build{Metrics: s.Metrics(request.Target, request.Point)}, nil
}

// Measure implements [core.Evaluator].
func (*Several) Measure(context.Context, core.Request) (core.Metrics, error) { return nil, nil }

// Config returns a run that minimises the metric value.
func (s *Several) Config(strategy core.Strategy, budget int) core.Config {
	s.MoreMetrics = true
	return core.Config{
		Workers:     []core.Evaluator{s},
		Description: &s.Description,
		Objective:   core.Objective{Expression: "value"},
		Strategy:    strategy,
		Seed:        1,
		Budget:      budget,
	}
}
