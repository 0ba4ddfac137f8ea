package problem_test

import (
	"fmt"

	"github.com/attune/attune/core/problem"
)

func ExampleParse() {
	_, err := problem.Parse("sort.toml", []byte(`[evaluator]
use = "./measure.py"
timeout = "soon"
`))
	fmt.Println(err)
	// Output: sort.toml:3: evaluator.timeout: must be a time such as "10s" or "2m", not "soon"
}
