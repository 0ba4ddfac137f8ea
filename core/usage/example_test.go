package usage_test

import (
	"fmt"

	"github.com/attune/attune/core/usage"
)

func Example() {
	err := usage.KeyErrorf("evaluator.sorces", "unknown key%s", usage.Suggest("sorces", []string{"sources", "cflags"}))
	fmt.Println(err)
	// Output: evaluator.sorces: unknown key; did you mean "sources"? (valid: cflags, sources)
}
