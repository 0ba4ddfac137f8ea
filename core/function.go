package core

import "context"

// functionMetric is what a Function calls its cost.
const functionMetric = "value"

// A Function is the simplest [Evaluator]: it measures the points of one space.
// It may serve as several of a Config's Workers if Cost is safe for concurrent use.
type Function struct {
	// Name is the target's. It seeds the search, with the run's seed.
	Name  string
	Space SpaceDef
	// Cost returns the metric "value". A [*Failure] fails the trial, and any
	// other error ends the run.
	Cost func(ctx context.Context, p Point) (float64, error)
	// Version must change when Cost does, if the trials are kept in a store.
	Version string
}

// Describe implements [Evaluator].
func (f *Function) Describe(context.Context) (*Description, error) {
	target := Target{Name: f.Name, Space: f.Space, Fingerprint: HashOf(f.Version)}
	return &Description{Targets: []Target{target}, Metrics: []string{functionMetric}, Runs: true}, nil
}

// Build implements [Evaluator].
func (*Function) Build(context.Context, Request) (*Build, error) { return &Build{}, nil }

// Measure implements [Evaluator].
func (f *Function) Measure(ctx context.Context, request Request) (Metrics, error) {
	value, err := f.Cost(ctx, request.Point)
	return Metrics{functionMetric: value}, err
}

// Config returns a run that minimises the function with one evaluator and seed 1.
func (f *Function) Config(strategy Strategy, budget int) Config {
	description, _ := f.Describe(context.Background()) // It cannot fail.
	return Config{
		Workers:     []Evaluator{f},
		Description: description,
		Objective:   Objective{Expression: functionMetric},
		Strategy:    strategy,
		Seed:        1,
		Budget:      budget,
	}
}
