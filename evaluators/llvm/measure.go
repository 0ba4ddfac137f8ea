package llvm

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"

	"github.com/attune/attune/core"
	"github.com/attune/attune/evaluators/internal/cproject/object"
	"github.com/attune/attune/evaluators/llvm/internal/engine"
)

// maxLinked is how many programs an evaluator keeps: enough for a race.
const maxLinked = 8

func programKey(target string, p core.Point, baseline bool) core.Hash {
	return core.HashOf(target, p.Hash().String(), fmt.Sprint(baseline))
}

// exportedProgram is where the program of an export is kept, so that races time that.
func (e *evaluator) exportedProgram(key core.Hash) string {
	return e.scratch("exported-" + key.String())
}

// buildProgram makes whole objects, and links them now, while nothing is timed.
func (e *evaluator) buildProgram(
	ctx context.Context, t *target, request core.Request, sources []*appliedSource,
) (*core.Build, error) {
	whole := t.newTotal()
	objects := map[*source]string{}
	for i, a := range sources {
		made, err := a.engine.Object(a.module, a.options)
		if err != nil {
			return nil, generationFailed(err)
		}
		objects[a.source] = e.scratch(fmt.Sprintf("candidate-%d-%d.o", os.Getpid(), i))
		if err := os.WriteFile(objects[a.source], made.Data, 0o666); err != nil {
			return nil, err
		}
		whole.add(a.trace, made.Size, core.HashOf(made.Data))
		whole.checkFunctions(a.source, made.Functions)
		if e.hasParts(t) {
			whole.addParts(a, a.functionSizes(made))
		}
	}
	program, err := e.link(ctx, t.program, objects)
	if len(e.linked) >= maxLinked {
		clear(e.linked)
	}
	if err == nil {
		e.linked[programKey(t.name, request.Point, request.Baseline)] = program
	}
	return whole.build(), err
}

// functionSizes returns those of the code in an object, in the module's order.
func (a *appliedSource) functionSizes(made *engine.Object) []object.Size {
	byName := map[string]int64{}
	for _, f := range made.Functions {
		byName[f.Name] = f.Size
	}
	var sizes []object.Size
	for _, f := range a.module.Functions() {
		sizes = append(sizes, object.Size{Text: byName[f.Name]})
	}
	return sizes
}

// programOf returns the content of a request's program.
func (e *evaluator) programOf(ctx context.Context, t *target, request core.Request) ([]byte, error) {
	key := programKey(t.name, request.Point, request.Baseline)
	if program, err := os.ReadFile(e.exportedProgram(key)); !errors.Is(err, fs.ErrNotExist) {
		return program, err
	}
	if e.linked[key] != nil && (e.dynamic || !request.Fresh) {
		return e.linked[key], nil
	}
	var sources []*appliedSource
	if !request.Baseline {
		var err error
		sources, err = e.apply(t, request)
		if err != nil {
			return nil, err
		}
	}
	_, err := e.buildProgram(ctx, t, request, sources)
	return e.linked[key], err
}

func (e *evaluator) Measure(ctx context.Context, request core.Request) (core.Metrics, error) {
	t, err := e.target(request.Target)
	if err != nil || t.program.Expected == nil {
		return nil, err
	}
	program, err := e.programOf(ctx, t, request)
	if err != nil {
		return nil, err
	}
	if e.dynamic && e.hasParts(t) && !request.Baseline {
		return profile(ctx, t.program.Expected.Simulated, program)
	}
	metrics, err := e.runCheck(ctx, t.program, program)
	if !e.dynamic {
		return nil, err
	}
	return metrics, err
}
