package timing_test

import (
	"context"
	"fmt"
	"log"

	"github.com/attune/attune/core/eval"
	"github.com/attune/attune/core/timing"
)

// The first run is a warm-up, and the others go on until three agree.
func ExampleTimer() {
	description := &eval.Description{Metrics: []string{"seconds"}}
	scorer, err := eval.NewScorer(eval.Objective{Expression: "seconds"}, description, &eval.Target{})
	if err != nil {
		log.Fatal(err)
	}
	times := []float64{9, 1.01, 1.5, 1, 1.005, 1.3}
	runs := 0
	measure := func(context.Context, eval.Request) (eval.Metrics, error) {
		runs++
		return eval.Metrics{"seconds": times[runs-1]}, nil
	}
	metrics, _, err := timing.NewTimer(scorer).Measure(context.Background(), measure, eval.Request{}, nil)
	fmt.Println(metrics, runs, err)
	// Output: map[seconds:1.005] 5 <nil>
}
