package fixed

import (
	"context"
	"math"
	"strconv"

	"github.com/attune/attune/core"
	"github.com/attune/attune/evaluators/loopnest/internal/emit"
)

// baselineIterations is the most that the plain nest is timed on. It would take
// most of a minute at 2000³, so its first loop is cut short and its time scaled.
const baselineIterations = 1e8

// link returns the harness with a source.
func (e *evaluator) link(ctx context.Context, source string, fresh bool) (program string, err error) {
	return e.Link(ctx, source, fresh, "-D"+e.model.Name+"=tuned_", e.Scratch("harness.o"))
}

// code returns the C of a request, and the share of the nest's work that it does.
func (e *evaluator) code(request core.Request) (source string, share float64) {
	if !request.Baseline {
		return e.source(&request.Point), 1
	}
	n := e.model.Nest
	all := float64(n.Loops[0].Count)
	first := math.Ceil(all * min(1, baselineIterations/n.Iterations()))
	for n.IterationsOf(int(first)) < min(n.Iterations(), baselineIterations/2) {
		first = min(all, math.Ceil(1.2*first))
	}
	return emit.Plain(n, n.Name, emit.Written(n), int(first)), n.IterationsOf(int(first)) / n.Iterations()
}

func (e *evaluator) Build(ctx context.Context, request core.Request) (*core.Build, error) {
	if !request.Baseline {
		if err := e.checkSpills(ctx, e.model.Plan(request.Point)); err != nil {
			return nil, err
		}
	}
	source, _ := e.code(request)
	_, err := e.link(ctx, source, request.Fresh)
	return &core.Build{Code: core.HashOf(source)}, err
}

func (e *evaluator) Measure(ctx context.Context, request core.Request) (core.Metrics, error) {
	source, share := e.code(request)
	program, err := e.link(ctx, source, false)
	if err != nil {
		return nil, err
	}
	command := []string{program, "check", e.Scratch("reference")}
	if request.Baseline {
		command = []string{program, "time"}
	}
	out, err := e.Run(ctx, core.CauseOutput, "", command...)
	if err != nil {
		return nil, err
	}
	seconds, err := strconv.ParseFloat(out, 64)
	return e.metrics(seconds / share), err
}

func (e *evaluator) metrics(seconds float64) core.Metrics {
	return core.Metrics{"seconds": seconds, "gflops": e.operations / seconds / 1e9}
}
