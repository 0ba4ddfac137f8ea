package command_test

import (
	"context"
	"fmt"
	"log"

	"github.com/hashicorp/go-hclog"

	"github.com/attune/attune/core"
	"github.com/attune/attune/core/problem"
	"github.com/attune/attune/evaluators/command"
)

func Example() {
	problem, err := problem.Parse("", []byte(`
evaluator = { use = "command", run = ["expr", "{x}", "*", "6"] }
objective.minimize = "value"
param = [{ name = "x", min = 1, max = 9 }]`))
	if err != nil {
		log.Fatal(err)
	}
	evaluator, err := command.Open(context.Background(), problem.Setup, hclog.NewNullLogger())
	if err != nil {
		log.Fatal(err)
	}
	metrics, err := evaluator.Measure(context.Background(), core.Request{Point: core.Point{Params: map[string]core.Value{"x": {Int: 7}}}})
	fmt.Println(metrics["value"], err)
	// Output: 42 <nil>
}
