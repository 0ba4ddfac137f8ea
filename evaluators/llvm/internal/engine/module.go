package engine

import (
	"bytes"
	"cmp"
	"slices"

	"github.com/attune/attune/core"
	"github.com/attune/attune/evaluators/llvm/internal/capi"
	"github.com/attune/attune/evaluators/llvm/internal/irtext"
	"github.com/attune/attune/evaluators/llvm/internal/phases"
)

// A Module is the state of a whole file. It never changes.
type Module struct {
	hash      core.Hash
	rest      *irtext.Rest
	restHash  core.Hash
	functions []*function
	// orders is nil, or is restored before code is generated.
	orders *irtext.UseOrders
}

// WithUseOrders returns the module for the code generator. No phase is to follow.
func (m *Module) WithUseOrders(orders *irtext.UseOrders) *Module {
	last := *m
	last.orders = orders
	return &last
}

// codeKey covers all that decides the code of a function, beside its state.
func (m *Module) codeKey(flags []string) core.Hash {
	key := core.HashOf(flags...)
	if m.orders == nil {
		return key
	}
	return core.HashOf(key[:], m.orders.Hash[:])
}

// Hash identifies the state.
func (m *Module) Hash() core.Hash { return m.hash }

// Functions lists the module's functions; other calls name them by index.
func (m *Module) Functions() []irtext.Function { return m.rest.Functions }

func (m *Module) weight() (weight int) {
	if m == nil {
		return 0
	}
	for _, f := range m.functions {
		weight += entryWeight + len(f.bitcode)
	}
	return weight + m.rest.Weight()
}

// withFunctions returns m with other functions.
func (m *Module) withFunctions(functions []*function) *Module {
	hashes := append(make([]byte, 0, len(m.restHash)*(len(functions)+1)), m.restHash[:]...)
	for _, f := range functions {
		hashes = append(hashes, f.hash[:]...)
	}
	return &Module{hash: core.HashOf(hashes), rest: m.rest, restHash: m.restHash, functions: functions}
}

// Start returns the first state of the IR that clang made. That is read only
// if the engine does not remember a source of this hash.
func (e *Engine) Start(source core.Hash, read func() ([]byte, error)) (*Module, error) {
	return e.modules.getOrCompute(step{from: source}, func() (start *Module, err error) {
		ir, err := read()
		if err != nil {
			return nil, err
		}
		err = e.open(ir, func(m *capi.Module) error {
			if err := m.Run(phases.Prologue, e.flags); err != nil {
				return err
			}
			start, err = e.split(m)
			return err
		})
		return start, err
	})
}

// Step runs a phase on the whole of m.
func (e *Engine) Step(m *Module, phase *phases.Phase) (*Module, error) {
	switch {
	case !phase.WholeOnly:
		return e.stepEachFunction(m, phase)
	case phase.Runs == nil:
		return m, nil
	}
	return e.stepModule(m, phase)
}

// ApplyParts runs a sequence, which may be empty, on each function of m.
func (e *Engine) ApplyParts(m *Module, sequences [][]*phases.Phase) (*Module, []core.Trace, error) {
	functions := slices.Clone(m.functions)
	traces := make([]core.Trace, len(m.functions))
	for i, f := range functions {
		traces[i] = core.Trace{f.hash}
		for _, phase := range sequences[i] {
			var err error
			f, err = e.stepFunction(f, phase)
			if err != nil {
				return nil, nil, err
			}
			traces[i] = append(traces[i], f.hash)
		}
		functions[i] = f
	}
	return m.withFunctions(functions), traces, nil
}

func (e *Engine) stepEachFunction(m *Module, phase *phases.Phase) (*Module, error) {
	functions := make([]*function, len(m.functions))
	for i, f := range m.functions {
		var err error
		functions[i], err = e.stepFunction(f, phase)
		if err != nil {
			return nil, err
		}
	}
	return m.withFunctions(functions), nil
}

func (e *Engine) stepModule(m *Module, phase *phases.Phase) (*Module, error) {
	const where = "the module"
	s := step{m.hash, phase.Hash}
	next, err := e.modules.getOrCompute(s, func() (next *Module, err error) {
		err = e.take(s, describeStep(phase, where), func() (err error) {
			next, err = e.runOnModule(m, phase)
			return err
		})
		return next, err
	})
	if err != nil {
		return nil, failedAt(phase, where, err)
	}
	return cmp.Or(next, m), nil
}

// runOnModule returns nil if the phase is dormant.
func (e *Engine) runOnModule(m *Module, phase *phases.Phase) (next *Module, err error) {
	before, err := e.joinedBitcode(m)
	if err != nil {
		return nil, err
	}
	err = e.open(before, func(joined *capi.Module) error {
		if err := phase.ApplyAsOpt(joined, e.flags); err != nil {
			return err
		}
		if bytes.Equal(before, joined.Bitcode()) {
			return nil
		}
		if err := joined.Verify(); err != nil {
			return err
		}
		next, err = e.split(joined)
		return err
	})
	return next, err
}

// joinedBitcode returns that of the whole module. Most phases on the whole are dormant, and the next needs it again.
func (e *Engine) joinedBitcode(m *Module) ([]byte, error) {
	if e.lastJoined.hash == m.hash {
		return e.lastJoined.bitcode, nil
	}
	err := e.openJoined(m, func(joined *capi.Module) error {
		e.lastJoined.hash = m.hash
		e.lastJoined.bitcode = joined.Bitcode()
		return nil
	})
	return e.lastJoined.bitcode, err
}

func (e *Engine) openJoined(m *Module, use func(*capi.Module) error) error {
	pieces := make([]*irtext.Module, len(m.functions))
	for i, f := range m.functions {
		var err error
		pieces[i], err = e.text(f)
		if err != nil {
			return err
		}
	}
	return e.open([]byte(m.rest.Join(pieces)), use)
}

func (e *Engine) split(joined *capi.Module) (*Module, error) {
	text, err := irtext.Parse(joined.Text())
	if err != nil {
		return nil, err
	}
	pieces, rest, err := text.Split()
	if err != nil {
		return nil, err
	}
	functions := make([]*function, len(pieces))
	for i, piece := range pieces {
		functions[i], err = e.fromPiece(rest.Functions[i].Name, piece)
		if err != nil {
			return nil, err
		}
	}
	return (&Module{rest: rest, restHash: core.HashOf(rest.Text)}).withFunctions(functions), nil
}

// Text returns the definition of one of a module's functions.
func (e *Engine) Text(m *Module, function int) (string, error) {
	piece, err := e.text(m.functions[function])
	if err != nil {
		return "", err
	}
	return piece.Definition(), nil
}
