package fixed

import (
	"cmp"
	"context"
	_ "embed"
	"errors"
	"fmt"
	"math"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/attune/attune/core"
	"github.com/attune/attune/evaluators/internal/setting"
	"github.com/attune/attune/evaluators/loopnest/internal/emit"
)

//go:embed harness.c.txt
var harness string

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
	epsilon := 0x1p-52
	if e.model.Real == "float" {
		epsilon = 0x1p-23
	}
	return 8 * (float64(e.model.Operations()) + math.Sqrt(e.terms())) * epsilon
}

// harnessHeader ties the harness to the nest. Its reference is the plain nest,
// in an order that a variant has if there is one: that is legal, and far quicker.
func (e *evaluator) harnessHeader() string {
	n := e.model.Nest
	var lengths, arguments []string
	for i, a := range n.Params {
		lengths = append(lengths, strconv.Itoa(a.Len()))
		arguments = append(arguments, fmt.Sprintf("arrays[%d]", i))
		if a.Dims == nil {
			arguments[i] += "[0]"
		} else if a == n.Write.Array {
			arguments[i] = "written"
		}
	}
	order := emit.Written(n)
	if v := e.model.Variants[0]; v.Vector >= 0 && n.Iterations() > baselineIterations {
		order = slices.DeleteFunc(slices.Clone(v.Order), func(loop int) bool { return loop == v.Vector })
		order = append(order, v.Vector)
	}
	// Floats cannot hold a long sum of whole numbers, and their errors then share a sign.
	var wide string
	if name := " *restrict " + n.Write.Array.Name; n.Real == "float" && n.IsSum() && e.terms() > 1<<16 {
		written := regexp.MustCompile(`float` + regexp.QuoteMeta(name) + `\b`)
		plain := emit.Plain(n, "wide_", order, n.Loops[order[0]].Count)
		wide = "#define LONG_SUM\nstatic " + written.ReplaceAllLiteralString(plain, "double"+name)
	}
	recurrence := "0"
	if e.model.Dependences != nil && !n.IsSum() {
		recurrence = "1"
	}
	return strings.Join([]string{
		wide,
		"#define RECURRENCE " + recurrence,
		"typedef " + n.Real + " real;",
		fmt.Sprintf("enum { ARRAYS = %d, WRITTEN = %d, VECTOR_BYTES = %d };",
			len(n.Params), slices.Index(n.Params, n.Write.Array), e.model.VectorBytes),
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
	compiler, err = e.Version(ctx)
	if err != nil {
		return "", 0, err
	}
	program, peakText, err := e.buildHarness(ctx)
	if err != nil {
		return "", 0, errors.New("the plain nest cannot be built and run with these cflags: " + err.Error())
	}
	if err := os.WriteFile(e.Scratch("peak"), []byte(peakText), 0o666); err != nil {
		return "", 0, err
	}
	peak, err = e.peak()
	if err != nil {
		return "", 0, err
	}
	return compiler, peak, e.writeReference(ctx, program, peak)
}

// buildHarness links the harness with the plain nest, and has it measure the core's peak.
func (e *evaluator) buildHarness(ctx context.Context) (program, peak string, err error) {
	source := strings.Replace(harness, `#include "nest.h"`, e.harnessHeader(), 1)
	if _, err := e.Compile(ctx, source, "-c", "-o", e.Scratch("harness.o")); err != nil {
		return "", "", err
	}
	program, err = e.link(ctx, e.source(nil), false)
	if err != nil {
		return "", "", err
	}
	peak, err = e.Run(ctx, core.CauseRun, "", program, "peak")
	return program, peak, err
}

func (e *evaluator) writeReference(ctx context.Context, program string, peak float64) error {
	tooLong := setting.Errorf("timeout",
		"the nest's %.3g iterations take longer than %v; make the sizes smaller, or raise this",
		e.model.Iterations(), e.Setup.Timeout)
	if e.model.Iterations()/peak > e.Setup.Timeout.Seconds() {
		return tooLong
	}
	ctx, cancel := context.WithTimeoutCause(ctx, e.Setup.Timeout, tooLong)
	defer cancel()
	out, err := e.Run(ctx, core.CauseRun, "", program, "reference", e.Scratch("reference"))
	if err != nil {
		return cmp.Or(context.Cause(ctx), errors.New("the plain nest cannot be run: "+err.Error()))
	}
	if share, _ := strconv.ParseFloat(out, 64); share < 0.5 {
		e.Log.Warn(fmt.Sprintf("only %.0f%% of the results of %s can be checked: "+
			"on the check's inputs the rest overflow, or are tiny beside the largest", 100*share, e.model.Name))
	}
	return nil
}
