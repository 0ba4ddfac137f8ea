// Package llvm is the evaluator that searches orders of LLVM's passes for C and C++.
// A target is a source or a whole program, and its functions are its parts.
package llvm

import (
	"context"
	"fmt"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"

	"github.com/attune/attune/evaluators/internal/cproject"

	"github.com/hashicorp/go-hclog"

	"github.com/attune/attune/core"
	"github.com/attune/attune/evaluators/internal/setting"
	"github.com/attune/attune/evaluators/llvm/internal/capi"
	"github.com/attune/attune/evaluators/llvm/internal/engine"
	"github.com/attune/attune/evaluators/llvm/internal/hazard"
)

type evaluator struct {
	*plan
	setup core.Setup
	// project is nil unless the sources are those of a project's image.
	project *cproject.Project
	// dynamic says that the objective uses a metric of the running program.
	dynamic  bool
	targets  []*target
	library  *capi.Library
	hazards  *hazard.Log
	backEnds map[string]*backEnd
	// linked holds the last programs that were built, by target and point.
	linked map[core.Hash][]byte
}

// A backEnd serves the sources that are for one machine.
type backEnd struct {
	machine *capi.Machine
	engine  *engine.Engine
}

// Open starts the evaluator. It loads libLLVM, whose options are global and
// whose faults are fatal, so it is meant for a process of its own: pass it to
// plugins.ServeEvaluator.
func Open(ctx context.Context, setup core.Setup, log hclog.Logger) (core.Evaluator, error) {
	if setting.HasSpace(setup) {
		return nil, setting.Errorf("use",
			`llvm has a space of its own; remove [space] and [[param]], or tune parameters with use = "command"`)
	}
	e, err := open(ctx, setup, log, nil)
	if err != nil {
		return nil, err
	}
	return e, nil
}

func open(ctx context.Context, setup core.Setup, log hclog.Logger, project *cproject.Project) (*evaluator, error) {
	e := &evaluator{
		setup:    setup,
		project:  project,
		dynamic:  slices.ContainsFunc(setup.Needs, isDynamic),
		backEnds: map[string]*backEnd{},
		linked:   map[core.Hash][]byte{},
	}
	if err := e.loadPlan(ctx, log); err != nil {
		return nil, err
	}
	var err error
	e.hazards, err = hazard.Open(e.scratch("steps"))
	if err != nil {
		return nil, err
	}
	e.listTargets()
	e.setup.Memory = e.memoryCap()
	// The collector is to run when the heap nears its share of the cap, and need
	// not before.
	debug.SetMemoryLimit(e.setup.Memory / 2)
	debug.SetGCPercent(400)
	return e, nil
}

func (e *evaluator) loadLibrary() (err error) {
	e.library, err = capi.Load(e.Tools.Library)
	return err
}

func (e *evaluator) backEnd(s *source) (*backEnd, error) {
	m := s.Machine
	key := fmt.Sprintf("%q %q", []string{m.Triple, m.CPU, m.Features, m.Relocation, s.Flags.Search}, m.Flags)
	if b, ok := e.backEnds[key]; ok {
		return b, nil
	}
	// This feature is clang's own, and LLVM would warn of it.
	features := strings.ReplaceAll(m.Features, ",+soft-float-abi", "")
	machine, err := e.library.NewMachine(m.Triple, m.CPU, features, m.Relocation, s.Flags.Search == "-O3")
	if err != nil {
		return nil, err
	}
	e.backEnds[key] = &backEnd{machine: machine}
	return e.backEnds[key], nil
}

// engine returns the one that remembers work on a source's machine, or a fresh one.
// They leave most of the memory cap to LLVM and to the collector.
func (e *evaluator) engine(s *source, fresh bool) (*engine.Engine, error) {
	b, err := e.backEnd(s)
	if err != nil {
		return nil, err
	}
	if b.engine != nil && !fresh {
		return b.engine, nil
	}
	if fresh && s.Lines > largeSource {
		b.engine = nil // The two would not fit together.
	}
	made := engine.New(b.machine, s.Machine.Flags, e.setup.Memory*3/10/int64(len(e.backEnds)))
	made.Hazards = e.hazards
	if !fresh {
		b.engine = made
	}
	return made, nil
}

func (e *evaluator) scratch(name string) string { return filepath.Join(e.setup.Scratch, name) }
