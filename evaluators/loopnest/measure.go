package loopnest

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/attune/attune/core"
	"github.com/attune/attune/evaluators/loopnest/internal/emit"
	"github.com/attune/attune/internal/proc"
)

// baselineIterations is the most that the plain nest is timed on. It would take
// most of a minute at 2000³, so its first loop is cut short and its time scaled.
const baselineIterations = 1e8

func (e *evaluator) scratch(name string) string { return filepath.Join(e.setup.Scratch, name) }

// run returns a program's output, or the failure of a trial.
func (e *evaluator) run(ctx context.Context, cause core.Cause, input string, command ...string) (string, error) {
	// The compiler can read anything. The harness reads only what is made here, and is timed.
	isCompiler := cause == core.CauseBuild
	var stderr bytes.Buffer
	stdout, err := proc.Command{
		Args:   command,
		Dir:    e.setup.Dir,
		Stdin:  strings.NewReader(input),
		Stderr: &stderr,
		Traced: isCompiler,
	}.Output(ctx)
	if failed, ok := errors.AsType[*exec.ExitError](err); ok {
		name := "the harness"
		if isCompiler {
			name = filepath.Base(command[0])
		}
		message := fmt.Sprintf("%s ended with %v", name, failed.ProcessState)
		return "", &core.Failure{Cause: cause, Message: message, Output: string(stderr.Next(2000))}
	}
	return strings.TrimSpace(stdout), err
}

func (e *evaluator) compile(ctx context.Context, source string, more ...string) error {
	command := slices.Concat([]string{e.CC}, e.CFlags, []string{"-x", "c", "-", "-x", "none"}, more)
	_, err := e.run(ctx, core.CauseBuild, source, command...)
	return err
}

// link returns the harness with a source. Workers share what they have built.
func (e *evaluator) link(ctx context.Context, source string, fresh bool) (program string, err error) {
	program = e.scratch(core.HashOf(source).String())
	if _, err := os.Stat(program); err == nil && !fresh {
		return program, nil
	}
	own := e.scratch(fmt.Sprint("new-", os.Getpid()))
	if err := e.compile(ctx, source, "-D"+e.model.Name+"=tuned_", e.scratch("harness.o"), "-lm", "-o", own); err != nil {
		return "", err
	}
	return program, os.Rename(own, program)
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
	command := []string{program, "check", e.scratch("reference")}
	if request.Baseline {
		command = []string{program, "time"}
	}
	out, err := e.run(ctx, core.CauseOutput, "", command...)
	if err != nil {
		return nil, err
	}
	seconds, err := strconv.ParseFloat(out, 64)
	return e.metrics(seconds / share), err
}

func (e *evaluator) metrics(seconds float64) core.Metrics {
	return core.Metrics{"seconds": seconds, "gflops": e.operations / seconds / 1e9}
}
