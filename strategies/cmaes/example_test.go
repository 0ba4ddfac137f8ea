package cmaes_test

import (
	"context"
	"fmt"
	"log"

	"github.com/attune/attune/core"
	"github.com/attune/attune/internal/toy"
	"github.com/attune/attune/strategies/cmaes"
)

func Example() {
	result, err := core.Tune(context.Background(), toy.Bowl(2, 12).Config(cmaes.New(), 150))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(result.Targets[0].Best.Point.Params)
	// Output: map[a:3 b:8]
}
