package plugins_test

import (
	"context"
	"fmt"
	"log"
	"os"

	"github.com/hashicorp/go-hclog"

	"github.com/attune/attune/core"
	"github.com/attune/attune/plugins"
)

// This is all of an evaluator's main function. A problem file names the program as its use.
func ExampleServeFunction() {
	plugins.ServeFunction(func(_ context.Context, _ core.Setup, p core.Point) (core.Metrics, error) {
		x := float64(p.Params["x"].Int)
		return core.Metrics{"value": (x - 42) * (x - 42)}, nil
	})
}

// An evaluator of one target serves a problem with two. A plugin would pass open to [plugins.ServeEvaluator].
func ExampleEachTarget() {
	open := plugins.EachTarget(func(context.Context, core.Setup, hclog.Logger) (core.Evaluator, error) {
		return onlyBuilt{}, nil
	})

	scratch, err := os.MkdirTemp("", "example-")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(scratch)
	setup := core.Setup{Scratch: scratch, Targets: []core.TargetSetup{{Name: "small"}, {Name: "large"}}}
	evaluator, err := open(context.Background(), setup, hclog.NewNullLogger())
	if err != nil {
		log.Fatal(err)
	}
	description, err := evaluator.Describe(context.Background())
	if err != nil {
		log.Fatal(err)
	}
	for _, target := range description.Targets {
		fmt.Println(target.Name)
	}
	// Output:
	// small
	// large
}
