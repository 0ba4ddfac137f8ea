// Package regions tunes the regions of a C file, each as a target, and exports the file with them replaced.
package regions

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/hashicorp/go-hclog"

	"github.com/attune/attune/core"
	"github.com/attune/attune/evaluators/internal/setting"
	"github.com/attune/attune/evaluators/loopnest/internal/codegen"
	"github.com/attune/attune/evaluators/loopnest/internal/csource"
	"github.com/attune/attune/evaluators/loopnest/internal/expr"
	"github.com/attune/attune/evaluators/loopnest/internal/isl"
	"github.com/attune/attune/evaluators/loopnest/internal/model"
	"github.com/attune/attune/evaluators/loopnest/internal/schedule"
	"github.com/attune/attune/evaluators/loopnest/internal/scop"
	"github.com/attune/attune/evaluators/loopnest/internal/toolchain"
)

// revision must rise whenever a point's code, or the way it is measured, changes.
const revision = "2"

// A Config has what the problem says.
type Config struct {
	toolchain.Toolchain
	Log     hclog.Logger
	Machine model.Machine
	// File names the text, which is on no disk if it IsBuiltIn.
	File, Text string
	IsBuiltIn  bool
	// Name, if set, replaces that of the function, and of the file.
	Name     string
	Sizes    map[string]int64
	Threads  int
	Reorders bool
	Without  []string
}

type evaluator struct {
	Config
	// compiler is its version.
	compiler string
	file     *csource.File
	targets  []*target
	// refusals say why the other regions are left as they are.
	refusals []string
}

// A target is a region that can be tuned.
type target struct {
	*csource.Region
	*csource.Surroundings
	name     string
	model    *scop.Model
	variants []*schedule.Variant
	dropped  []string
	// timed are the sizes at which it is measured, and scale the work at the problem's sizes over that at these.
	timed expr.Values
	scale float64
	// operations counts the arithmetic at the problem's sizes.
	operations float64
	// isUnstable says that some results depend on how each step is rounded, so that its sums keep their order.
	isUnstable bool
	// codes has that of each point so far.
	codes map[core.Hash]string
}

// New reads the file, and derives the variants of its regions.
func New(ctx context.Context, config Config) (core.Evaluator, error) {
	e := &evaluator{Config: config}
	var err error
	e.compiler, err = e.Version(ctx)
	if err != nil {
		return nil, err
	}
	e.file, err = csource.Read(e.File, e.Text, e.Sizes, func(text string, flags ...string) (string, error) {
		return e.Compile(ctx, text, slices.Concat(e.headerFlags(), flags, []string{"-E", "-dD", "-w"})...)
	})
	if err != nil {
		return nil, e.readError(err)
	}
	if _, err := e.compileFile(ctx, e.Text); err != nil {
		return nil, setting.Errorf("cflags", "%s does not compile with these: %s", e.File, describeFailure(err))
	}
	c, err := isl.NewContext()
	if err != nil {
		return nil, err
	}
	for _, region := range e.file.Regions {
		if err := e.addTarget(ctx, c, region); err != nil {
			e.refusals = append(e.refusals, err.Error())
		}
	}
	if e.targets == nil {
		return nil, setting.Errorf("nest", "%s", strings.Join(e.refusals, "\n"))
	}
	for _, t := range e.targets {
		if first := e.targets[0].Function; e.Name != "" && t.Function != first {
			return nil, setting.Errorf("name", "can rename one function, and %s has regions in %s and in %s; remove this key",
				e.File, first, t.Function)
		}
		if err := e.checkTarget(t); err != nil {
			return nil, err
		}
	}
	return e, nil
}

// headerFlags lets a text that is not read from the file find the headers beside that.
func (e *evaluator) headerFlags() []string { return []string{"-iquote", filepath.Dir(e.File)} }

func (e *evaluator) readError(err error) error {
	if _, ok := errors.AsType[csource.SizeError](err); ok {
		return setting.Errorf("sizes", "%v", err)
	}
	if failure, ok := errors.AsType[*core.Failure](err); ok {
		return setting.Errorf("cflags", "%s cannot be preprocessed with these; add the -I and -D that your build has\n%s",
			e.File, strings.TrimSpace(failure.Output))
	}
	return setting.Errorf("nest", "%v", err)
}

func (e *evaluator) addTarget(ctx context.Context, c *isl.Context, region *csource.Region) (err error) {
	t := &target{Region: region, name: region.Function, codes: map[core.Hash]string{}}
	isNamesake := func(other *csource.Region) bool { return other.Function == region.Function }
	if earlier := e.file.Regions[:slices.Index(e.file.Regions, region)]; slices.ContainsFunc(earlier, isNamesake) {
		t.name = fmt.Sprintf("%s-%d", t.name, len(earlier)+1)
	}
	t.model, t.Surroundings, err = region.Model(c, e.Reorders)
	if err != nil {
		return err
	}
	t.timed = timedSizes(t.model, e.Threads)
	t.scale = t.model.Work(t.model.Sizes) / t.model.Work(t.timed)
	t.operations = t.model.Operations(t.model.Sizes)
	// Sizes that cannot be run are refused once all regions are read.
	if t.model.HasFloatSum() && checkMemory(t, e.Setup.Memory) == nil {
		small, err := e.inputsOf(ctx, t)
		if err != nil {
			return fmt.Errorf("%s:%d: this region cannot be run: %s", e.File, region.Line, describeFailure(err))
		}
		t.isUnstable = small.AreUnstable
	}
	if t.isUnstable {
		t.model.KeepSumsInOrder()
	}
	t.variants, t.dropped = schedule.Derive(t.model, schedule.Options{
		Threads: e.Threads, VectorBytes: int64(e.Machine.VectorBytes), KeepsAll: slices.Contains(e.Without, "constraints"),
		Try: func(v *schedule.Variant) error {
			_, err := codegen.Generate(e.plan(v, e.startOf(v)), "")
			return err
		},
	})
	if t.variants == nil {
		return fmt.Errorf("%s:%d: this region has no variant (%s); make it smaller", e.File, region.Line, t.dropped[0])
	}
	e.targets = append(e.targets, t)
	return nil
}

func (e *evaluator) checkTarget(t *target) error {
	if t.operations == 0 && slices.Contains(e.Setup.Needs, "gflops") {
		return setting.Errorf("nest", `%s does no arithmetic, so gflops is always 0; write minimize = "seconds"`, t.name)
	}
	return checkMemory(t, e.Setup.Memory)
}

func (e *evaluator) target(name string) *target {
	return e.targets[max(0, slices.IndexFunc(e.targets, func(t *target) bool { return t.name == name }))]
}

func (e *evaluator) Describe(context.Context) (*core.Description, error) {
	for _, refusal := range e.refusals {
		e.Log.Warn("a region is left as it is: " + refusal)
	}
	description := &core.Description{
		Files:    e.file.Headers,
		Versions: map[string]string{"the compiler": e.compiler, "the core": fmt.Sprintf("%+v", e.Machine)},
		Metrics:  []string{"seconds", "gflops"}, Timed: []string{"seconds", "gflops"}, Runs: true,
		Tools: e.summary(), Explanation: e.explain(),
	}
	if !e.IsBuiltIn {
		description.Files = append([]string{e.File}, description.Files...)
	}
	for _, t := range e.targets {
		settings := fmt.Sprint(t.model.Sizes, e.CFlags, e.Machine, e.Threads, e.Reorders)
		fingerprint := core.HashOf(revision, t.harness(t.Expanded, t.timed), t.Source(), e.compiler, settings)
		description.Targets = append(description.Targets, core.Target{
			Name: t.name, Space: e.spaceOf(t), RunsBaseline: true,
			Fingerprint: fingerprint, Recipe: core.HashOf(fingerprint.String(), e.CC),
			ExportTime: t.finishTime(),
		})
	}
	return description, nil
}

// finishTime estimates what a finalist takes at the end of a search: a build, and its share of the races.
func (t *target) finishTime() time.Duration {
	const cyclesPerSecond, cyclesToFillAByte, runs = 3e9, 8, 6
	cycles := t.variants[0].Cycles/t.scale + cyclesToFillAByte*t.model.Bytes(t.timed)
	seconds := 0.7 + runs*cycles/cyclesPerSecond
	return time.Duration(seconds * float64(time.Second))
}

// summary has the compiler, and what the user must know of the result.
func (e *evaluator) summary() string {
	parts := []string{e.compiler}
	for _, t := range e.targets {
		if changed := t.describeSizes(t.timed, t.model.Sizes); changed != "" {
			parts = append(parts, fmt.Sprintf("%s is timed at %s, and scaled", t.name, changed))
		}
		if t.isUnstable {
			parts = append(parts, "some results of "+t.name+" change with each rounding, so its sums keep their order")
		}
	}
	if slices.ContainsFunc(e.targets, func(t *target) bool {
		return slices.ContainsFunc(t.variants, func(v *schedule.Variant) bool { return v.Reorders })
	}) {
		parts = append(parts, toolchain.ReorderNotice)
	}
	return strings.Join(parts, "; ")
}

// describeSizes lists those that differ from some others.
func (t *target) describeSizes(sizes, others expr.Values) string {
	var values []string
	for _, size := range t.Sizes {
		if other, ok := others[size.Symbol]; !ok || other != sizes[size.Symbol] {
			values = append(values, fmt.Sprintf("%s = %d", size.Name, sizes[size.Symbol]))
		}
	}
	return strings.Join(values, ", ")
}
