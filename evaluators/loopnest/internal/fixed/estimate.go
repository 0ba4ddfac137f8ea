package fixed

import (
	"context"
	"os"
	"strconv"

	"github.com/attune/attune/core"
)

// peak returns the core's operations a second, as Describe measured them.
func (e *evaluator) peak() (float64, error) {
	text, err := os.ReadFile(e.Scratch("peak"))
	if err != nil {
		return 0, err
	}
	return strconv.ParseFloat(string(text), 64)
}

// Estimate implements [core.Estimator].
func (e *evaluator) Estimate(_ context.Context, node core.Request) (core.Metrics, error) {
	peak, err := e.peak()
	return e.metrics(e.model.Estimate(node.Point) / e.model.Clock(peak)), err
}
