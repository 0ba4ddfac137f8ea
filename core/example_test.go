package core_test

import (
	"context"
	"fmt"
	"log"
	"slices"

	"github.com/attune/attune/core"
	"github.com/attune/attune/strategies/auto"
)

func ExampleFunction() {
	tiles := &core.Function{
		Name: "tiles",
		Space: core.SpaceDef{
			Params: []core.Param{
				{Name: "rows", Range: &core.Range{Min: 1, Max: 32}},
				{Name: "columns", Range: &core.Range{Min: 1, Max: 32}},
			},
			Constraints: []string{"rows * columns + rows + columns <= 48"}, // registers
		},
		// Loads for each multiplication.
		Cost: func(_ context.Context, p core.Point) (float64, error) {
			return 1/float64(p.Params["rows"].Int) + 1/float64(p.Params["columns"].Int), nil
		},
	}
	result, err := core.Tune(context.Background(), tiles.Config(auto.New(), 40))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(result.Targets[0].Best.Point.Params)
	// Output: map[columns:6 rows:6]
}

// calculator has phases that act on a number. Its metric is where they leave it.
type calculator struct{}

func (calculator) Describe(context.Context) (*core.Description, error) {
	space := core.SpaceDef{Phases: []core.Phase{{Name: "double"}, {Name: "add3"}}, MaxLength: 4}
	return &core.Description{Metrics: []string{"value"}, Targets: []core.Target{{Name: "one", Space: space}}}, nil
}

func (calculator) Build(_ context.Context, request core.Request) (*core.Build, error) {
	value := 1.0
	for _, phase := range request.Point.Sequence {
		value = map[string]float64{"double": 2 * value, "add3": value + 3}[phase]
	}
	return &core.Build{Metrics: core.Metrics{"value": value}}, nil
}

func (calculator) Measure(context.Context, core.Request) (core.Metrics, error) { return nil, nil }

// guess is a whole strategy.
type guess struct{}

func (guess) Search(ctx context.Context, run core.Run) error {
	for {
		if _, err := run.Evaluate(ctx, run.Space().Sample(run.Rand())); err != nil {
			return err
		}
	}
}

func ExampleTune() {
	ctx := context.Background()
	description, err := calculator{}.Describe(ctx)
	if err != nil {
		log.Fatal(err)
	}
	result, err := core.Tune(ctx, core.Config{
		Workers: []core.Evaluator{calculator{}}, Description: description,
		Objective: core.Objective{Expression: "abs(value - 22)"}, Strategy: guess{},
	})
	if err != nil {
		log.Fatal(err)
	}
	target := result.Targets[0]
	fmt.Println(target.Stop, target.Trials, target.Best.Point.Sequence)
	// Output: exhausted 31 [add3 double add3 double]
}

// A Tuner leaves the loop to its caller.
func ExampleTuner() {
	space := core.SpaceDef{Params: []core.Param{{Name: "x", Real: &core.Real{Min: -5, Max: 5}}}}
	tuner, err := core.NewTuner(space, auto.New(), 1, 1)
	if err != nil {
		log.Fatal(err)
	}
	defer tuner.Close()
	for range 40 {
		p, err := tuner.Ask()
		if err != nil {
			log.Fatal(err)
		}
		x := p.Params["x"].Number()
		if err := tuner.Tell(p, (x-1)*(x-1)); err != nil {
			log.Fatal(err)
		}
	}
	fmt.Printf("%.1f\n", slices.MinFunc(tuner.Trials(), core.ByCost).Point.Params["x"].Number())
	// Output: 1.0
}
