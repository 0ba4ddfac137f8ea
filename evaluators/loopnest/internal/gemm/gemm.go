// Package gemm tunes a matrix multiply with the arguments of BLAS. Each listed shape is a target, and so is
// the general path that takes all other calls.
package gemm

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/klauspost/cpuid/v2"

	"github.com/attune/attune/core"
	"github.com/attune/attune/core/usage"
	"github.com/attune/attune/evaluators/internal/setting"
	"github.com/attune/attune/evaluators/loopnest/internal/gemm/kernel"
	"github.com/attune/attune/evaluators/loopnest/internal/model"
	"github.com/attune/attune/evaluators/loopnest/internal/toolchain"
)

// revision must rise whenever a point's code, or the way it is measured, changes.
const revision = "1"

// A Config has what the problem says.
type Config struct {
	toolchain.Toolchain
	Machine model.Machine
	// Name is that of the function, and Real is float or double.
	Name, Real string
	Shapes     Shapes
	// Instructions names the sets to tune for. If there are none, it is this machine's widest.
	Instructions []string
	// BLAS is the library that is the baseline, if any. With PassesOthers, it keeps the calls of other shapes.
	BLAS         string
	PassesOthers bool
	Threads      int
}

type evaluator struct {
	Config
	targets []*target
}

// A target is a shape, or else the general path, for one set of instructions.
type target struct {
	name                  string
	shape                 *shape
	set                   kernel.Set
	machine               model.Machine
	elementBytes, threads int
	// def has the starts.
	def core.SpaceDef
}

// New reads the shapes.
func New(config Config) (core.Evaluator, error) {
	e := &evaluator{Config: config}
	shapes, err := readShapes(e.Shapes)
	if err != nil {
		return nil, err
	}
	sets, err := chooseSets(e.Instructions)
	if err != nil {
		return nil, err
	}
	for _, set := range sets {
		for _, s := range shapes {
			if err := e.checkMemory(s); err != nil {
				return nil, err
			}
			e.targets = append(e.targets, e.newTarget(&s, set))
		}
		if !e.PassesOthers {
			e.targets = append(e.targets, e.newTarget(nil, set))
		}
	}
	if e.targets == nil {
		return nil, setting.Errorf("shapes", `is needed with others = "blas", as in: shapes = [[64, 64, 64]]`)
	}
	for _, t := range e.targets {
		if len(sets) > 1 {
			t.name += "-" + t.set.Name
		}
	}
	return e, nil
}

func (e *evaluator) newTarget(s *shape, set kernel.Set) *target {
	t := &target{name: "general", shape: s, set: set, machine: e.Machine, elementBytes: kernel.ElementBytes(e.Real), threads: e.Threads}
	if s != nil {
		t.name = s.name
	}
	t.def = t.space()
	space, err := core.NewSpace(t.def)
	if err != nil {
		panic(err) // Every shape has a tile that fits.
	}
	t.def.Starts = t.starts(t.def, space)
	return t
}

// runsHere reports whether this machine has a set.
func runsHere(set kernel.Set) bool {
	switch set {
	case kernel.AVX512:
		return cpuid.CPU.Supports(cpuid.AVX512F, cpuid.AVX512VL)
	case kernel.AVX2:
		return cpuid.CPU.Supports(cpuid.AVX2, cpuid.FMA3)
	}
	return (runtime.GOARCH == "arm64") == (set == kernel.NEON)
}

// chooseSets returns the widest first.
func chooseSets(names []string) (sets []kernel.Set, err error) {
	var known []string
	for _, set := range kernel.Sets {
		known = append(known, set.Name)
		isNamed := slices.ContainsFunc(names, func(name string) bool { return strings.EqualFold(name, set.Name) })
		if isNamed && !runsHere(set) {
			return nil, setting.Errorf("instructions", "this machine cannot run %s; remove it, "+
				"and the export still has a general path for it that is not tuned", set.Name)
		}
		if isNamed || len(names) == 0 && sets == nil && runsHere(set) {
			sets = append(sets, set)
		}
	}
	for _, name := range names {
		if !slices.Contains(known, strings.ToLower(name)) {
			return nil, setting.Errorf("instructions", "there is no set %q%s", name, usage.Suggest(name, known))
		}
	}
	return sets, nil
}

func (e *evaluator) checkMemory(s shape) error {
	bytes := s.elements() * float64(s.batch) * float64(kernel.ElementBytes(e.Real))
	if bytes <= 0.8*float64(e.Setup.Memory) {
		return nil
	}
	return setting.Errorf("shapes", "the arrays of %s take %s, and may have 80%% of the memory cap of %s; "+
		"make them smaller, or raise memory", s.name, humanize.SIWithDigits(bytes, 1, "B"), humanize.Bytes(uint64(e.Setup.Memory)))
}

func (e *evaluator) target(name string) *target {
	return e.targets[max(0, slices.IndexFunc(e.targets, func(t *target) bool { return t.name == name }))]
}

func (e *evaluator) Describe(ctx context.Context) (*core.Description, error) {
	compiler, err := e.Version(ctx)
	if err != nil {
		return nil, err
	}
	if err := e.tryDriver(ctx); err != nil {
		return nil, err
	}
	description := &core.Description{
		Versions: map[string]string{"the compiler": compiler, "the core": fmt.Sprintf("%+v", e.Machine)},
		Metrics:  []string{"seconds", "gflops"}, Timed: []string{"seconds", "gflops"}, Runs: true,
		Tools: e.summary(compiler), Explanation: e.explain(),
	}
	for _, t := range e.targets {
		settings := fmt.Sprint(t.set.Name, e.Real, e.CFlags, e.Machine, e.Threads, e.BLAS, t.repeats())
		fingerprint := core.HashOf(revision, driverInput(t.timedShapes(), false), t.name, compiler, settings)
		description.Targets = append(description.Targets, core.Target{
			Name: t.name, Space: t.def, RunsBaseline: true, Weight: e.weightOf(t),
			Fingerprint: fingerprint, Recipe: core.HashOf(fingerprint.String(), e.CC),
			ExportTime: t.finishTime(),
		})
	}
	return description, nil
}

// tryDriver finds what is wrong with the problem before any trial does.
func (e *evaluator) tryDriver(ctx context.Context) error {
	program, err := e.link(ctx, e.file(nil).Source(), false)
	if failure, ok := errors.AsType[*core.Failure](err); ok {
		return e.explainFailure(ctx, strings.TrimSpace(failure.Output))
	}
	if err != nil || e.BLAS == "" {
		return err
	}
	_, err = e.Run(ctx, core.CauseRun, "", program, "time", e.BLAS)
	if failure, ok := errors.AsType[*core.Failure](err); ok {
		return setting.Errorf("blas", "%s; name a shared library, such as libopenblas.so.0", strings.TrimSpace(failure.Output))
	}
	return err
}

// explainFailure blames the name if the driver builds with another.
func (e *evaluator) explainFailure(ctx context.Context, output string) error {
	renamed := *e
	renamed.Name = "attune_gemm"
	if _, err := renamed.link(ctx, renamed.file(nil).Source(), false); err == nil {
		return setting.Errorf("name", "%s is taken, by C or by the kernels' own code; choose another, such as my_gemm", e.Name)
	}
	return setting.Errorf("cc", "%s cannot build the kernels with the flags %q; they need gcc 8 or clang, and OpenMP for threads\n%s",
		e.CC, e.CFlags, output)
}

// weightOf makes the same share of any target's time count the same. Shapes that say how
// often they are called are weighed together, so that the search goes where the program's time goes.
func (e *evaluator) weightOf(t *target) float64 {
	if t.shape == nil || t.shape.calls == 0 {
		return 1 / t.operations()
	}
	var count, operations float64
	for _, other := range e.targets {
		if other.shape != nil && other.shape.calls > 0 {
			count++
			operations += other.shape.calls * other.operations()
		}
	}
	return count / operations
}

// finishTime estimates what a finalist takes at the end of a search, beside its fresh build.
func (t *target) finishTime() time.Duration {
	const operationsPerSecond, checks = 50e9, 3
	seconds := 0.1 + checks*t.operations()/operationsPerSecond
	if t.shape == nil {
		seconds = 1.5
	}
	return time.Duration(seconds * float64(time.Second))
}

// summary has what the user must know of the figures.
func (e *evaluator) summary(compiler string) string {
	parts := []string{compiler, "the baseline is the kernel that attune's model picks; set blas to compare with a library"}
	if e.BLAS != "" {
		parts[1] = "the baseline is " + e.BLAS
	}
	for _, t := range e.targets {
		if t.shape == nil {
			parts = append(parts, fmt.Sprintf("%s has the geometric mean of %d shapes", t.name, len(generalShapes)))
		} else if timed := t.timedShapes()[0]; timed.K != t.shape.K {
			parts = append(parts, fmt.Sprintf("%s is timed at K = %d, and scaled", t.name, timed.K))
		}
	}
	return strings.Join(parts, "; ")
}

func (e *evaluator) explain() string {
	var text strings.Builder
	fmt.Fprintf(&text, "Machine: L1 %d KiB, L2 %d KiB.\n", e.Machine.L1>>10, e.Machine.L2>>10)
	for _, t := range e.targets {
		fmt.Fprintf(&text, "\n%s, with %d registers of %d bytes\n", t.name, t.set.Registers, t.set.VectorBytes)
		for _, start := range t.def.Starts {
			fmt.Fprintf(&text, "  starts from %s\n", toolchain.DescribePoint(start))
		}
		for _, rule := range t.def.Constraints {
			fmt.Fprintf(&text, "  keeps to %s\n", rule)
		}
	}
	return text.String()
}
