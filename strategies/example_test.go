package strategies_test

import (
	"fmt"

	"github.com/attune/attune/strategies"
	_ "github.com/attune/attune/strategies/hill"
)

func Example() {
	definition, _ := strategies.Lookup("hill")
	fmt.Println(definition.Doc)
	// Output: Hill climbing, level by level, with backtracking and restarts.
}
