package host_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"time"

	"github.com/hashicorp/go-hclog"

	"github.com/attune/attune/core"
	"github.com/attune/attune/internal/host"
)

// With the argument "serve", this program calls [plugins.ServeEvaluator] for an evaluator
// that crashes on demand.
func ExampleHost() {
	setup := core.Setup{Timeout: time.Minute, Memory: 1e9}
	h, err := host.New([]string{os.Args[0], "serve"}, setup, hclog.NewNullLogger())
	if err != nil {
		log.Fatal(err)
	}
	evaluator := h.NewEvaluator()
	for _, target := range []string{"crash", "one"} {
		_, err := evaluator.Build(context.Background(), core.Request{Target: target})
		fmt.Printf("%.40v\n", err)
	}
	fmt.Println(h.Close())
	// Output:
	// crash: the evaluator died: exit status 3
	// <nil>
	// <nil>
}
