package store_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"path/filepath"

	"github.com/attune/attune/core"
	"github.com/attune/attune/core/store"
	"github.com/attune/attune/internal/toy"
	"github.com/attune/attune/strategies/random"
)

// A second run with a larger budget measures only the points that are new.
func Example() {
	dir, err := os.MkdirTemp("", "example")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(dir)
	kept, err := store.Open(filepath.Join(dir, "attune.db"))
	if err != nil {
		log.Fatal(err)
	}
	defer kept.Close()

	for _, budget := range []int{10, 15} {
		config := toy.Bowl(2, 100).Config(random.Strategy{}, budget)
		config.Store = kept
		result, err := core.Tune(context.Background(), config)
		if err != nil {
			log.Fatal(err)
		}
		fmt.Println(result.Counts.Measured, "measured")
	}
	// Output:
	// 10 measured
	// 5 measured
}
