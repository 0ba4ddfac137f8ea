// Package arm simulates 32-bit ARM programs, and counts their instructions and cycles.
// It runs ARMv5TE, the Thumb of Cortex-M0 to M4, and VFP, with newlib's semihosting.
// The same program and input always give the same counts.
package arm

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/attune/attune/core"
	"github.com/attune/attune/evaluators/arm/internal/engine"
	"github.com/attune/attune/evaluators/arm/internal/image"
	"github.com/attune/attune/evaluators/arm/internal/isa"
	"github.com/attune/attune/evaluators/arm/internal/semihost"
	"github.com/attune/attune/evaluators/arm/internal/timing"
)

// The limits that hold unless others are given.
const (
	defaultMemory       = 128 << 20
	defaultInstructions = 100_000_000_000
	defaultOutput       = 256 << 20
)

// NoCycles is the model that counts instructions only.
const NoCycles = "none"

// checkModel returns an error unless a name is empty, or that of a cycle model.
func checkModel(name string) error {
	names := append(slices.Sorted(maps.Keys(timing.Models)), NoCycles)
	if name != "" && !slices.Contains(names, strings.ToLower(name)) {
		return fmt.Errorf("there is no cycle model %q; choose among %s", name, strings.Join(names, ", "))
	}
	return nil
}

// Options choose a machine.
type Options struct {
	// Model is "sa-110", "cortex-m4" or [NoCycles]. By default it is the Cortex-M4
	// for a program that starts in Thumb, and else the SA-110.
	Model string
	// Memory is the bytes for the heap and the stack together.
	Memory uint64
	// Branches has it count how often each conditional jump is taken.
	Branches bool
}

// A Machine holds one program. It can run it many times, one run at a time.
type Machine struct {
	// Model is the one in use.
	Model string

	image  *image.Image
	engine *engine.Engine
}

// Load reads a static ELF executable, which must not change afterwards.
func Load(elf []byte, o Options) (*Machine, error) {
	im, err := image.Parse(elf)
	if err := cmp.Or(checkModel(o.Model), err); err != nil {
		return nil, err
	}
	usual := "sa-110"
	if startsInThumb := im.Entry&1 == 1; startsInThumb {
		usual = "cortex-m4"
	}
	m := &Machine{Model: cmp.Or(strings.ToLower(o.Model), usual), image: im}
	m.engine, err = engine.New(im, timing.Models[m.Model], min(cmp.Or(o.Memory, defaultMemory), 1<<32))
	if err != nil {
		return nil, err
	}
	m.engine.Branches = o.Branches
	return m, nil
}

// Close frees its memory, which the collector does not know of.
func (m *Machine) Close() error { return m.engine.Close() }

// Input is all that a run can see or reach. Any field may be left out.
type Input struct {
	// Args begins with the program's name.
	Args           []string
	Stdin          io.Reader
	Stdout, Stderr io.Writer
	// Files holds contents by the names under which the program opens them.
	Files map[string][]byte
	// MaxOutput covers the streams and the files together, in bytes.
	MaxInstructions, MaxOutput uint64
}

// Counts are of a run, or of a part of its code.
type Counts struct {
	Instructions uint64 `json:"instructions"`
	Cycles       uint64 `json:"cycles"`
}

// A Result is the end of a run.
type Result struct {
	Counts
	Status int
	// Files are those that it wrote.
	Files map[string][]byte
	// Missing is the last file that it tried to read, and was not given.
	Missing string
}

// Run runs the program from its start. If that crashes or passes a limit, the error is
// a [*core.Failure] with the address, the function and the instruction, and there is a
// result as well, which counts to the end of that instruction's block.
func (m *Machine) Run(ctx context.Context, in Input) (*Result, error) {
	e := m.engine
	limit := cmp.Or(in.MaxInstructions, defaultInstructions)
	if err := e.Reset(); err != nil {
		return nil, err
	}
	room := min(cmp.Or(in.MaxOutput, defaultOutput), 1<<62)
	host := &semihost.Host{
		Core:   &e.Core,
		Heap:   e.Heap,
		Stack:  e.Stack,
		Args:   in.Args,
		Files:  in.Files,
		Room:   int64(room),
		Stdin:  cmp.Or[io.Reader](in.Stdin, strings.NewReader("")),
		Stdout: cmp.Or(in.Stdout, io.Discard),
		Stderr: cmp.Or(in.Stderr, io.Discard),
	}
	err := e.Run(ctx, limit, host.Serve)
	result := &Result{Status: host.Status, Files: host.Written(), Missing: host.Missing}
	result.Instructions, result.Cycles = e.Totals()
	stop, stopped := errors.AsType[*engine.Stop](err)
	if err == nil {
		return result, nil
	}
	if !stopped {
		return nil, fmt.Errorf("it was still running in %s: %w", m.image.FunctionAt(e.Next).Name, err)
	}
	failure := &core.Failure{Cause: core.CauseRun, Message: stop.Error()}
	switch below := e.Heap - e.R[isa.SP]; {
	case errors.Is(stop.Cause, engine.ErrInstructions):
		failure.Cause = core.CauseTimeout
		failure.Message = fmt.Sprintf("%v, %d", stop, limit)
	case errors.Is(stop.Cause, semihost.ErrOutput):
		failure.Cause = core.CauseOutput
		failure.Message = fmt.Sprintf("%v, %d bytes", stop, room)
	case int32(below) > 0:
		failure.Message += "; its stack has overflowed"
	}
	if at := stop.At; at != nil {
		function := m.image.FunctionAt(at.Address).Name
		failure.Message = fmt.Sprintf("at %#x in %s, %v: %s", at.Address, function, at, failure.Message)
	}
	return result, failure
}
