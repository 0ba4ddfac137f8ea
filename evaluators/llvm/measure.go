package llvm

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"

	"github.com/attune/attune/core"
)

// maxLinked is how many programs a worker keeps: enough for a race.
const maxLinked = 8

func keyOf(target string, p core.Point, baseline bool) core.Hash {
	return core.HashOf(target, p.Hash().String(), fmt.Sprint(baseline))
}

// shipped is where the program of an export is kept, so that races time that.
func (e *evaluator) shipped(key core.Hash) string { return e.scratch("shipped-" + key.String()) }

// buildProgram makes whole objects, and links them now, while nothing is timed.
func (e *evaluator) buildProgram(ctx context.Context, t *target, request core.Request, sources []*applied) (*core.Build, error) {
	var whole targetTally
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
	}
	program, err := e.link(ctx, t.program, objects)
	if len(e.linked) >= maxLinked {
		clear(e.linked)
	}
	if err == nil {
		e.linked[keyOf(t.name, request.Point, request.Baseline)] = program
	}
	return whole.build(), err
}

// programOf returns the content of a request's program.
func (e *evaluator) programOf(ctx context.Context, t *target, request core.Request) ([]byte, error) {
	key := keyOf(t.name, request.Point, request.Baseline)
	if program, err := os.ReadFile(e.shipped(key)); !errors.Is(err, fs.ErrNotExist) {
		return program, err
	}
	if e.linked[key] != nil && (e.dynamic || !request.Fresh) {
		return e.linked[key], nil
	}
	var (
		sources []*applied
		err     error
	)
	if !request.Baseline {
		sources, err = e.apply(t, request)
	}
	if err == nil {
		_, err = e.buildProgram(ctx, t, request, sources)
	}
	return e.linked[key], err
}

func (e *evaluator) Measure(ctx context.Context, request core.Request) (core.Metrics, error) {
	t, err := e.target(request.Target)
	if err != nil || t.program.Check == nil {
		return nil, err
	}
	program, err := e.programOf(ctx, t, request)
	if err != nil {
		return nil, err
	}
	metrics, err := e.check(ctx, t.program, program)
	if !e.dynamic {
		return nil, err
	}
	return metrics, err
}
