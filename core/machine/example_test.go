package machine_test

import (
	"fmt"
	"runtime"
	"strings"

	"github.com/attune/attune/core/machine"
)

func ExampleKind() {
	fmt.Println(strings.HasPrefix(machine.Kind(), runtime.GOARCH))
	// Output: true
}
