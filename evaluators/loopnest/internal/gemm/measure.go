package gemm

// This file builds, checks and times a kernel.

import (
	"context"
	_ "embed"
	"fmt"
	"math"
	"os"
	"strconv"
	"strings"

	"github.com/attune/attune/core"
	"github.com/attune/attune/evaluators/loopnest/internal/gemm/kernel"
)

//go:embed driver.c.txt
var driver string

// generalShapes are those on which the general path is timed: small, middling, large, tall and wide.
var generalShapes = []shape{
	dense(21, 27, 19, "NN"), dense(70, 90, 50, "NT"), dense(210, 170, 190, "TN"), dense(430, 390, 410, "NN"),
	dense(900, 1100, 800, "NN"), dense(1800, 28, 340, "NN"), dense(14, 1300, 420, "NN"), dense(44, 700, 600, "NN"),
}

// A shape with more than longOperations is timed on fewer steps. All sizes of block divide fewSteps evenly.
const longOperations, fewSteps = 1e10, 768

func (t *target) timedShapes() []shape {
	if t.shape == nil {
		return generalShapes
	}
	timed := *t.shape
	if timed.operations() > longOperations {
		blocks := max(1, int(float64(timed.K)*longOperations/timed.operations())/fewSteps)
		timed.K = min(timed.K, blocks*fewSteps)
	}
	return []shape{timed}
}

// checkedShapes adds, for the general path, all the sizes of tile and of edge.
func (t *target) checkedShapes() []shape {
	if t.shape != nil {
		return []shape{*t.shape}
	}
	shapes := generalShapes
	for i := range 200 {
		shapes = append(shapes[:len(shapes):len(shapes)], dense(1+i%17, 1+i*7%131, 1+i*5%37, []string{"NN", "NT", "TN", "TT"}[i/3%4]))
	}
	return shapes
}

// operations counts those of one call.
func (t *target) operations() float64 {
	if t.shape != nil {
		return t.shape.operations()
	}
	logarithm := 0.0
	for _, s := range generalShapes {
		logarithm += math.Log(s.operations())
	}
	return math.Exp(logarithm / float64(len(generalShapes)))
}

// repeats counts the calls whose time is the target's.
func (t *target) repeats() float64 {
	if t.shape == nil {
		return 1
	}
	return max(1, t.shape.calls)
}

// driverInput has a line for each call. For a check, it has each way in which a tile can end.
func driverInput(shapes []shape, isCheck bool) string {
	flag := map[bool]int{true: 1}
	var text strings.Builder
	for _, s := range shapes {
		factors := [][2]float64{{1, 1}}
		if isCheck {
			factors = append(factors, [2]float64{2, 0})
		}
		if isCheck && s.operations() < 1e9 {
			factors = append(factors, [2]float64{1, 0}, [2]float64{-1, 3})
		}
		for _, pair := range factors {
			for i, fixed := range []*float64{s.Alpha, s.Beta} {
				if fixed != nil {
					pair[i] = *fixed
				}
			}
			fmt.Fprintln(&text, flag[s.TransA], flag[s.TransB], s.M, s.N, s.K, s.LDA, s.LDB, s.LDC, pair[0], pair[1],
				s.batch, flag[s.Bias], flag[s.ReLU], flag[s.isAligned], flag[s.HasExtras()], (s.Constant + "-")[:1])
		}
	}
	return text.String()
}

func (e *evaluator) file(kernels []kernel.Kernel) kernel.File {
	return kernel.File{Name: e.Name, Real: e.Real, Kernels: kernels}
}

// source has one kernel alone, for the shape at which it is timed. Any other call ends the program.
func (e *evaluator) source(t *target, request core.Request) string {
	if request.Baseline && e.BLAS != "" {
		return e.file(nil).Source()
	}
	point := request.Point
	if request.Baseline {
		point = t.def.Starts[0]
	}
	k := kernel.Kernel{Plan: t.plan(point), IsFaster: true}
	if t.shape != nil {
		k.Shape = &t.timedShapes()[0].Shape
	}
	return e.file([]kernel.Kernel{k}).Source()
}

// link returns the driver with a source.
func (e *evaluator) link(ctx context.Context, source string, fresh bool) (program string, err error) {
	object := e.Scratch(e.Name + "-driver.o")
	if _, err := os.Stat(object); err != nil {
		file := e.file(nil)
		const names = "#define _DEFAULT_SOURCE\n%s#define REAL %s\n#define LETTER %q\n" +
			"#define GEMM %s\n#define IF_FASTER %[4]s_if_faster\n" +
			"#define BATCH %[4]s_batch\n#define PACK %[4]s_pack\n#define EXTRAS %[4]s_extras\n"
		head := fmt.Sprintf(names, file.Header(), e.Real, file.Letter(), e.Name)
		own := e.Scratch(fmt.Sprint("driver-", os.Getpid()))
		// The check must see a NaN, whatever the user's flags.
		if _, err := e.Compile(ctx, head+driver, "-O3", "-fno-fast-math", "-w", "-c", "-o", own); err != nil {
			return "", err
		}
		if err := os.Rename(own, object); err != nil {
			return "", err
		}
	}
	return e.Link(ctx, source, fresh, object, "-ldl")
}

func (e *evaluator) Build(ctx context.Context, request core.Request) (*core.Build, error) {
	source := e.source(e.target(request.Target), request)
	_, err := e.link(ctx, source, request.Fresh)
	return &core.Build{Code: core.HashOf(source)}, err
}

func (e *evaluator) check(ctx context.Context, program string, shapes []shape) error {
	_, err := e.Run(ctx, core.CauseOutput, driverInput(shapes, true), program, "check")
	return err
}

func (e *evaluator) Measure(ctx context.Context, request core.Request) (core.Metrics, error) {
	t := e.target(request.Target)
	program, err := e.link(ctx, e.source(t, request), false)
	if err != nil {
		return nil, err
	}
	command := []string{program, "time"}
	isBLAS := request.Baseline && e.BLAS != ""
	if isBLAS {
		command = append(command, e.BLAS)
	} else if e.BLAS != "" {
		command[1] = "library"
	}
	shapes := t.timedShapes()
	if !isBLAS && !request.Timing {
		if err := e.check(ctx, program, shapes); err != nil {
			return nil, err
		}
	}
	output, err := e.Run(ctx, core.CauseRun, driverInput(shapes, false), command...)
	if err != nil {
		return nil, err
	}
	times := strings.Fields(output)
	if len(times) != len(shapes) {
		return nil, &core.Failure{Cause: core.CauseRun, Message: "the harness has printed more than its times", Output: output}
	}
	logarithm := 0.0
	for i, s := range shapes {
		seconds, err := strconv.ParseFloat(times[i], 64)
		if err != nil {
			return nil, err
		}
		logarithm += math.Log(s.operations() / seconds)
	}
	speed := math.Exp(logarithm / float64(len(shapes)))
	return core.Metrics{"seconds": t.repeats() * t.operations() / speed, "gflops": speed / 1e9}, nil
}
