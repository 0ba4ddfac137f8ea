package regions

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/attune/attune/core"
	"github.com/attune/attune/evaluators/loopnest/internal/codegen"
	"github.com/attune/attune/evaluators/loopnest/internal/isl"
)

// tuned returns a point's code for the harness. That must not fall back to the original, which would pass any check.
func (e *evaluator) tuned(t *target, p core.Point) (code string, err error) {
	if code, ok := t.codes[p.Hash()]; ok {
		return code, nil
	}
	code, err = e.generate(t, p, "__builtin_trap();")
	if err == nil {
		t.codes[p.Hash()] = code
	}
	return code, err
}

func (e *evaluator) generate(t *target, p core.Point, original string) (string, error) {
	code, err := "", isl.ErrTooHard // Another evaluator may have had more time for a variant.
	if v := t.variantOf(p); v != nil {
		code, err = codegen.Generate(e.plan(v, p), original)
	}
	if err != nil {
		return "", &core.Failure{Cause: core.CauseBuild, Message: "its loops cannot be written: " + err.Error()}
	}
	return code, nil
}

func (e *evaluator) Build(ctx context.Context, request core.Request) (*core.Build, error) {
	t := e.target(request.Target)
	if request.Baseline {
		return &core.Build{Code: core.HashOf(t.Expanded)}, nil
	}
	if request.Fresh {
		delete(t.codes, request.Point.Hash())
	}
	code, err := e.tuned(t, request.Point)
	if err != nil {
		return nil, err
	}
	_, err = e.link(ctx, t, code, t.timed, request.Fresh)
	return &core.Build{Code: core.HashOf(code)}, err
}

func (e *evaluator) Measure(ctx context.Context, request core.Request) (core.Metrics, error) {
	t := e.target(request.Target)
	b, err := e.baselineOf(ctx, t)
	if err != nil {
		return nil, err
	}
	var seconds float64
	if request.Baseline {
		seconds, err = e.timeBaseline(ctx, t, b)
	} else {
		seconds, err = e.timePoint(ctx, t, b, request)
	}
	if err != nil {
		return nil, err
	}
	seconds *= t.scale
	return core.Metrics{"seconds": seconds, "gflops": t.operations / seconds / 1e9}, nil
}

// timePoint checks the results too, unless the point has run before.
func (e *evaluator) timePoint(ctx context.Context, t *target, b baseline, request core.Request) (float64, error) {
	code, err := e.tuned(t, request.Point)
	if err != nil {
		return 0, err
	}
	program, err := e.link(ctx, t, code, t.timed, false)
	if err != nil {
		return 0, err
	}
	if request.Timing {
		return e.runPoint(ctx, t, b, program, "time")
	}
	seconds, err := e.runPoint(ctx, t, b, program, "check")
	if failure, ok := errors.AsType[*core.Failure](err); !ok || failure.Cause != core.CauseOutput {
		return seconds, err
	}
	if err := e.probe(ctx, t, b); err != nil {
		return 0, err
	}
	return e.runPoint(ctx, t, b, program, "check")
}

func (e *evaluator) runPoint(ctx context.Context, t *target, b baseline, program, command string) (float64, error) {
	limit := time.Duration((5 + 3*b.Seconds) * float64(time.Second))
	limited, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	r, err := e.drive(limited, t, program, command, b.Pattern, t.timed)
	if err != nil && limited.Err() != nil && ctx.Err() == nil {
		message := fmt.Sprintf("it takes over %.0f s, and so is far slower than the original", limit.Seconds())
		return 0, &core.Failure{Cause: core.CauseTimeout, Message: message}
	}
	return r.seconds, err
}
