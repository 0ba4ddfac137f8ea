// Reader is an evaluator plugin whose best x is the number in the file best.
package main

import (
	"context"
	"math"
	"os"
	"strconv"

	"github.com/attune/attune/core"
	"github.com/attune/attune/plugins"
)

func main() {
	plugins.ServeFunction(func(_ context.Context, _ core.Setup, p core.Point) (core.Metrics, error) {
		text, err := os.ReadFile("best")
		if err != nil {
			return nil, err
		}
		best, err := strconv.ParseFloat(string(text), 64)
		return core.Metrics{"value": math.Abs(float64(p.Params["x"].Int) - best)}, err
	})
}
