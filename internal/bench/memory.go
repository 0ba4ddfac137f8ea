package main

import (
	"context"
	"fmt"

	"github.com/attune/attune/core"
	"github.com/attune/attune/internal/host"
	"github.com/attune/attune/strategies/auto"
)

// memory shows the evaluator's peak at each tenth of a long run.
func memory(ctx context.Context, scratch string, files []string) error {
	fmt.Println("| Trials | Evaluator's peak | Evaluators started | Failed proposals |\n|--:|--:|--:|--:|")
	return tune(ctx, scratch, files[0], auto.New(), func(evaluator *host.Evaluator, event core.Event) {
		if event.Trial != nil && event.Trials%max(1, *trials/10) == 0 {
			usage := evaluator.Usage()
			fmt.Printf("| %d | %d MB | %d | %d |\n", event.Trials, usage.PeakMemory/1e6, usage.Processes, event.Counts.Failed)
		}
	})
}
