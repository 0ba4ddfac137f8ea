package loopnest

import (
	"bytes"
	"cmp"
	"context"
	_ "embed"
	"errors"
	"fmt"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/attune/attune/core"
	"github.com/attune/attune/evaluators/internal/setting"
	"github.com/attune/attune/evaluators/loopnest/internal/emit"
	"github.com/attune/attune/internal/proc"
)

//go:embed harness.c.txt
var harness string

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
	_, err := e.run(ctx, core.CauseBuild, source, slices.Concat([]string{e.CC}, e.CFlags, []string{"-x", "c", "-", "-x", "none"}, more)...)
	return err
}

// terms is the most assignments that can reach one element.
func (e *evaluator) terms() float64 {
	terms := 1.0
	for loop, l := range e.model.Loops {
		if e.model.Dependences != nil && (!e.model.Write.Has(loop) || !e.model.Reorders()) {
			terms *= float64(l.Count)
		}
	}
	return terms
}

// tolerance is the share of the largest result by which any may differ.
func (e *evaluator) tolerance() float64 {
	epsilon := map[string]float64{"double": 0x1p-52, "float": 0x1p-23}[e.model.Real]
	return 8 * (float64(e.model.Operations()) + math.Sqrt(e.terms())) * epsilon
}

// harnessHeader ties the harness to the nest. Its reference is the plain nest,
// in an order that a variant has if there is one: that is legal, and far quicker.
func (e *evaluator) harnessHeader() string {
	n := e.model.Nest
	var lengths, arguments []string
	for i, a := range n.Params {
		lengths, arguments = append(lengths, strconv.Itoa(a.Len())), append(arguments, fmt.Sprintf("arrays[%d]", i))
		if a.Dims == nil {
			arguments[i] += "[0]"
		} else if a == n.Write.Array {
			arguments[i] = "written"
		}
	}
	order := emit.Written(n)
	if v := e.model.Variants[0]; v.Vector >= 0 && n.Iterations() > baselineIterations {
		order = append(slices.DeleteFunc(slices.Clone(v.Order), func(loop int) bool { return loop == v.Vector }), v.Vector)
	}
	// Floats cannot hold a long sum of whole numbers, and their errors then share a sign.
	var wide string
	if name := " *restrict " + n.Write.Array.Name; n.Real == "float" && n.IsSum() && e.terms() > 1<<16 {
		wide = "#define LONG_SUM\nstatic " + regexp.MustCompile(`float`+regexp.QuoteMeta(name)+`\b`).ReplaceAllLiteralString(emit.Plain(n, "wide_", order, n.Loops[order[0]].Count), "double"+name)
	}
	return strings.Join([]string{
		wide,
		"#define RECURRENCE " + map[bool]string{true: "1", false: "0"}[e.model.Dependences != nil && !n.IsSum()],
		"typedef " + n.Real + " real;",
		fmt.Sprintf("enum { ARRAYS = %d, WRITTEN = %d, VECTOR_BYTES = %d };", len(n.Params), slices.Index(n.Params, n.Write.Array), e.model.VectorBytes),
		"static const long lengths[] = {" + strings.Join(lengths, ", ") + "};",
		emit.Signature(n, "tuned_", "") + ";",
		"static " + emit.Plain(n, "reference_", order, n.Loops[order[0]].Count),
		"#define FUNCTION tuned_",
		"#define CALL(f, written) f(" + strings.Join(arguments, ", ") + ")",
		fmt.Sprintf("#define TOLERANCE %g\n", e.tolerance()),
	}, "\n")
}

// prepare builds the harness and the reference result, for all workers.
func (e *evaluator) prepare(ctx context.Context) (compiler string, peak float64, err error) {
	version, err := e.run(ctx, core.CauseBuild, "", e.CC, "--version")
	if err != nil {
		return "", 0, fmt.Errorf("cannot run the compiler %s: %v; install gcc, or set cc", e.CC, err) //nolint:errorlint // It is no trial's failure.
	}
	compiler, _, _ = strings.Cut(version, "\n")
	source := strings.Replace(harness, `#include "nest.h"`, e.harnessHeader(), 1)
	var program, out string
	if err = e.compile(ctx, source, "-c", "-o", e.scratch("harness.o")); err == nil {
		program, err = e.link(ctx, e.source(nil), false)
	}
	if err == nil {
		out, err = e.run(ctx, core.CauseRun, "", program, "peak")
	}
	if err != nil {
		return "", 0, errors.New("the plain nest cannot be built and run with these cflags: " + err.Error())
	}
	if err = os.WriteFile(e.scratch("peak"), []byte(out), 0o666); err == nil {
		peak, err = e.peak()
	}
	if err == nil {
		err = e.writeReference(ctx, program, peak)
	}
	return compiler, peak, err
}

func (e *evaluator) writeReference(ctx context.Context, program string, peak float64) error {
	tooLong := setting.Errorf("timeout", "the nest's %.3g iterations take longer than %v; make the sizes smaller, or raise this", e.model.Iterations(), e.setup.Timeout)
	if e.model.Iterations()/peak > e.setup.Timeout.Seconds() {
		return tooLong
	}
	ctx, cancel := context.WithTimeoutCause(ctx, e.setup.Timeout, tooLong)
	defer cancel()
	out, err := e.run(ctx, core.CauseRun, "", program, "reference", e.scratch("reference"))
	if err != nil {
		return cmp.Or(context.Cause(ctx), errors.New("the plain nest cannot be run: "+err.Error()))
	}
	if share, _ := strconv.ParseFloat(out, 64); share < 0.5 {
		e.log.Warn(fmt.Sprintf("only %.0f%% of the results of %s can be checked: on the check's inputs the rest overflow, or are tiny beside the largest", 100*share, e.model.Name))
	}
	return nil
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
