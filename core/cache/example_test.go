package cache_test

import (
	"fmt"
	"log"

	"github.com/attune/attune/core/cache"
	"github.com/attune/attune/core/eval"
	"github.com/attune/attune/core/space"
)

// Once a phase is known to be dormant, a point that repeats it needs no build.
func Example() {
	c := cache.New(nil, nil)
	state := space.HashOf("some code")
	once := space.Point{Sequence: []string{"sweep"}}
	built := eval.Build{Trace: eval.Trace{state, state}, Metrics: eval.Metrics{"size": 40}}
	if err := c.Remember(once, once.Hash(), &cache.Outcome{Build: built}); err != nil {
		log.Fatal(err)
	}

	twice := space.Point{Sequence: []string{"sweep", "sweep"}}
	outcome, tier, err := c.Lookup(twice, twice.Hash())
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(tier, outcome.AllMetrics())
	// Output: active map[size:40]
}
