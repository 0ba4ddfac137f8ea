package regions

// This file builds and runs harnesses.

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
	"os"

	"github.com/attune/attune/core"
	"github.com/attune/attune/evaluators/loopnest/internal/expr"
	"github.com/attune/attune/internal/paths"
)

//go:embed driver.c.txt
var driver string

// buildDriver compiles it with flags of its own, since the user's may assume that no result is infinite.
func (e *evaluator) buildDriver(ctx context.Context) (object string, err error) {
	object = e.Scratch("driver.o")
	if paths.IsFile(object) {
		return object, nil
	}
	tools := e.Toolchain
	tools.CFlags = []string{"-O2", "-fPIC"}
	own := e.Scratch(fmt.Sprint("driver-", os.Getpid()))
	if _, err := tools.Compile(ctx, driver, "-c", "-o", own); err != nil {
		return "", errors.New("the harness cannot be built: " + describeFailure(err))
	}
	return object, os.Rename(own, object)
}

// describeFailure is for an error that is no trial's failure, and so must not be wrapped.
func describeFailure(err error) string {
	if failure, ok := errors.AsType[*core.Failure](err); ok {
		return failure.Message + "\n" + failure.Output
	}
	return err.Error()
}

// link returns the harness with some code. Without constants, it takes any sizes.
func (e *evaluator) link(ctx context.Context, t *target, code string, constants expr.Values, fresh bool) (string, error) {
	object, err := e.buildDriver(ctx)
	if err != nil {
		return "", err
	}
	return e.Link(ctx, t.harness(code, constants), fresh, "-w", object)
}

// A report is what the driver prints.
type report struct {
	seconds float64
	// For a reference, checked is the least share of any result in which a fault would show.
	// moved is how far any has moved with the last digits of the inputs, as a share of its array's largest.
	checked, moved float64
}

// drive runs a harness at some sizes.
func (e *evaluator) drive(
	ctx context.Context, t *target, program, command string, pattern int, sizes expr.Values,
) (r report, err error) {
	layout := t.layout(sizes)
	reference := e.Scratch("reference-" + core.HashOf(t.name, layout, fmt.Sprint(pattern)).String())
	cause := core.CauseRun
	if command == "check" {
		cause = core.CauseOutput
	}
	output, err := e.Run(ctx, cause, layout, program, command, fmt.Sprint(pattern), reference)
	if err != nil {
		return r, err
	}
	_, err = fmt.Sscan(output+" 0 0", &r.seconds, &r.checked, &r.moved)
	return r, err
}
