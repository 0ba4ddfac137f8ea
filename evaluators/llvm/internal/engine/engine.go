// Package engine applies phases in process, one function at a time, and
// remembers every result.
//
// A phase means one run of opt on bitcode: no analysis and no order of use
// lists survives it. So the bitcode is the whole state, its hash is the state's,
// and each step is a pure function that can be remembered. A function's state
// is its piece (see package irtext); a module's is its pieces and its rest.
// Pieces are joined only for a phase that needs the whole module.
package engine

import (
	"errors"
	"fmt"
	"slices"

	"github.com/attune/attune/core"
	"github.com/attune/attune/evaluators/llvm/internal/capi"
	"github.com/attune/attune/evaluators/llvm/internal/hazard"
	"github.com/attune/attune/evaluators/llvm/internal/irtext"
	"github.com/attune/attune/evaluators/llvm/internal/phases"
)

// An Engine works for one machine and one set of LLVM flags. What it forgets
// it computes again, so its memory changes nothing but its speed.
type Engine struct {
	// Hazards, if set, is told of each step that runs.
	Hazards *hazard.Log

	machine *capi.Machine
	flags   []string

	edges      *memo[step, core.Hash]           // of functions
	bitcode    *memo[core.Hash, []byte]         // of functions
	texts      *memo[core.Hash, *irtext.Module] // of functions
	pieces     *memo[core.Hash, core.Hash]      // a function's state by the hash of its text
	modules    *memo[step, *Module]             // nil where the phase is dormant
	compiled   *memo[step, *code]
	objects    *memo[step, *Object] // of modules
	lastJoined struct {
		hash    core.Hash
		bitcode []byte
	}
}

// A step is a state, and the hash of what is done to it.
type step struct{ from, what core.Hash }

// New returns an engine that remembers about memory bytes. The flags go to
// every pass and to the code generator.
func New(machine *capi.Machine, flags []string, memory int64) *Engine {
	none := func(core.Hash) int { return 0 }
	return &Engine{
		machine:  machine,
		flags:    flags,
		edges:    newMemo[step](memory/4, none),
		bitcode:  newMemo[core.Hash](memory/4, func(b []byte) int { return len(b) }),
		texts:    newMemo[core.Hash](memory/8, (*irtext.Module).Weight),
		pieces:   newMemo[core.Hash](memory/32, none),
		modules:  newMemo[step](memory/4, (*Module).weight),
		compiled: newMemo[step](memory/12, (*code).weight),
		objects:  newMemo[step](memory/32, (*Object).weight),
	}
}

func (e *Engine) withFlags(flags []string) []string { return slices.Concat(e.flags, flags) }

// open parses IR for the length of one call.
func (e *Engine) open(ir []byte, use func(*capi.Module) error) error {
	m, err := e.machine.Parse(ir)
	if err != nil {
		return err
	}
	defer m.Close()
	return use(m)
}

// take runs a step whose result is not known.
func (e *Engine) take(s step, what string, run func() error) error {
	return e.Hazards.Do(core.HashOf(s.from[:], s.what[:]), what, run)
}

func describeStep(phase *phases.Phase, where string) string {
	return fmt.Sprintf("phase %q on %s", phase.Name, where)
}

func failedAt(phase *phases.Phase, where string, err error) error {
	if _, isFailure := errors.AsType[*core.Failure](err); isFailure {
		return err
	}
	return &core.Failure{
		Cause:   core.CauseBuild,
		Message: fmt.Sprintf("phase %q failed on %s", phase.Name, where),
		Output:  err.Error(),
	}
}
