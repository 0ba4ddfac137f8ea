package eval_test

import (
	"fmt"
	"log"

	"github.com/attune/attune/core/eval"
)

func ExampleScorer() {
	objective := eval.Objective{Expression: "size / baseline.size", Require: "stack <= 256"}
	description := &eval.Description{Metrics: []string{"size", "stack"}}
	scorer, err := eval.NewScorer(objective, description, &eval.Target{Baseline: eval.Metrics{"size": 800}})
	if err != nil {
		log.Fatal(err)
	}
	cost, _ := scorer.Cost(eval.Metrics{"size": 600, "stack": 128})
	_, failure := scorer.Cost(eval.Metrics{"size": 400, "stack": 512})
	fmt.Println(cost, failure)
	// Output: 0.75 requirement: it does not meet stack <= 256
}
