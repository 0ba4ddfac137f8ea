// Package llvm is the evaluator that searches orders of LLVM's passes for C.
// Each source is a target, and its functions are the target's parts.
package llvm

import (
	"context"
	"errors"
	"fmt"
	"os"
	"runtime/debug"
	"slices"
	"strings"

	"github.com/hashicorp/go-hclog"

	"github.com/attune/attune/core"
	"github.com/attune/attune/evaluators/llvm/internal/capi"
	"github.com/attune/attune/evaluators/llvm/internal/engine"
	"github.com/attune/attune/evaluators/llvm/internal/irtext"
	"github.com/attune/attune/evaluators/llvm/internal/object"
	"github.com/attune/attune/evaluators/llvm/internal/phases"
	"github.com/attune/attune/evaluators/llvm/internal/recipe"
)

type evaluator struct {
	*plan
	setup   core.Setup
	machine *capi.Machine
	engine  *engine.Engine
}

// Open starts the evaluator. It loads libLLVM, whose options are global and
// whose faults are fatal, so it is meant for a process of its own: pass it to
// plugins.ServeEvaluator.
func Open(ctx context.Context, setup core.Setup, log hclog.Logger) (core.Evaluator, error) {
	if len(setup.Space.Params)+len(setup.Space.Constraints)+len(setup.Space.Starts) > 0 {
		return nil, &core.SettingError{Key: "evaluator.use", Message: "llvm has a space of its own; remove [space] and [[param]], or tune parameters with use = \"command\""}
	}
	e := &evaluator{setup: setup}
	if err := e.loadPlan(ctx, log); err != nil {
		return nil, err
	}
	e.engine = e.newEngine()
	// The collector is to run when the heap nears its share of the cap, and need
	// not before.
	debug.SetMemoryLimit(setup.Memory / 2)
	debug.SetGCPercent(400)
	return e, nil
}

func (e *evaluator) loadLibrary() error {
	library, err := capi.Load(e.Tools.Library, e.Tools.BackEnds)
	if err == nil {
		e.machine, err = library.NewMachine(e.Machine.Triple, e.Machine.CPU, e.Machine.Features, e.Machine.Relocation)
	}
	return err
}

// newEngine leaves most of the memory cap to LLVM and to the collector.
func (e *evaluator) newEngine() *engine.Engine {
	return engine.New(e.machine, e.Machine.Flags, e.setup.Memory*3/10)
}

func (e *evaluator) Describe(context.Context) (*core.Description, error) {
	d := &core.Description{Metrics: []string{"size", "text", "data", "bss"}, Runs: e.Check != nil, Tools: e.Tools.Version}
	for _, s := range e.Sources {
		d.Targets = append(d.Targets, core.Target{Name: s.Name, Space: e.space(s), Baseline: metrics(s.Baseline), Fingerprint: s.Fingerprint})
	}
	return d, nil
}

func metrics(size object.Size) core.Metrics {
	return core.Metrics{"size": float64(size.Text + size.Data), "text": float64(size.Text), "data": float64(size.Data), "bss": float64(size.BSS)}
}

// applied is a point after its phases.
type applied struct {
	source *source
	engine *engine.Engine
	module *engine.Module
	trace  core.Trace
	parts  []core.Trace
}

func (e *evaluator) apply(request core.Request) (a applied, err error) {
	if a.source, err = e.source(request.Target); err != nil {
		return a, err
	}
	if a.engine = e.engine; request.Fresh {
		a.engine = e.newEngine()
	}
	sequence, parts, err := e.resolve(a.source, request.Point)
	if err != nil {
		return a, err
	}
	if a.module, err = a.engine.Start(a.source.IRHash, func() ([]byte, error) { return os.ReadFile(a.source.IR) }); err != nil {
		return a, err
	}
	if a.module, a.trace, err = a.engine.Apply(a.module, sequence); err != nil {
		return a, err
	}
	sequences := make([][]*phases.Phase, len(a.module.Functions()))
	for i, f := range a.module.Functions() {
		if isPart(f) {
			sequences[i] = parts[f.Name]
		}
	}
	a.module, a.parts, err = a.engine.ApplyParts(a.module, sequences)
	return a, err
}

func isPart(f irtext.Function) bool { return !f.Borrowed && !f.Frozen && recipe.Nameable(f.Name) }

func (e *evaluator) Build(_ context.Context, request core.Request) (*core.Build, error) {
	a, err := e.apply(request)
	if err != nil {
		return nil, err
	}
	size := a.engine.SizeByFunction
	if e.sharesCode() {
		size = a.engine.SizeTogether
	}
	sizes, err := size(a.module, optionFlags(request.Point))
	if err != nil {
		return nil, generationFailed(err)
	}
	if err := a.source.checkImports(sizes.Borrowed); err != nil {
		return nil, err
	}
	build := &core.Build{Trace: a.trace, Code: sizes.Code, Metrics: metrics(sizes.Total)}
	for i, f := range a.module.Functions() {
		if isPart(f) {
			build.Parts = append(build.Parts, core.PartBuild{Name: f.Name, Trace: a.parts[i], Metrics: metrics(sizes.Functions[i])})
		}
	}
	return build, nil
}

// sharesCode reports whether the code generator may work across functions. At
// -Oz, those for ARM and RISC-V outline common code and merge globals.
func (e *evaluator) sharesCode() bool {
	x86 := strings.HasPrefix(e.Machine.Triple, "x86_64-") || strings.Contains(e.Machine.Triple, "86-")
	return !x86 || slices.ContainsFunc(e.Machine.Flags, func(flag string) bool {
		return strings.Contains(flag, "outliner") || strings.Contains(flag, "ipra")
	})
}

func generationFailed(err error) error {
	if _, ok := errors.AsType[*core.Failure](err); ok {
		return err
	}
	return &core.Failure{Cause: core.CauseBuild, Message: "code generation failed", Output: err.Error()}
}

func (e *evaluator) Measure(ctx context.Context, request core.Request) (core.Metrics, error) {
	a, err := e.apply(request)
	if err != nil {
		return nil, err
	}
	data, err := a.engine.Object(a.module, optionFlags(request.Point))
	if err != nil {
		return nil, generationFailed(err)
	}
	path := e.scratch(fmt.Sprintf("candidate-%d.o", os.Getpid()))
	if err := os.WriteFile(path, data, 0o666); err != nil {
		return nil, err
	}
	return nil, e.check(ctx, map[*source]string{a.source: path})
}
