package engine

import (
	"bytes"
	"fmt"

	"github.com/attune/attune/core"
	"github.com/attune/attune/evaluators/llvm/internal/capi"
	"github.com/attune/attune/evaluators/llvm/internal/irtext"
	"github.com/attune/attune/evaluators/llvm/internal/phases"
)

// A function is the state of one function. Walking known edges needs only
// hashes, so its bitcode is found when a new edge needs it: in memory, or else
// by running phase on parent again.
type function struct {
	name    string
	hash    core.Hash
	bitcode []byte
	parent  *function
	phase   *phases.Phase
}

// stepFunction returns f itself if the phase is dormant.
func (e *Engine) stepFunction(f *function, phase *phases.Phase) (*function, error) {
	hash, err := e.edges.getOrCompute(step{f.hash, phase.Hash}, func() (core.Hash, error) {
		var hash core.Hash
		err := e.take(step{f.hash, phase.Hash}, describeStep(phase, f.name), func() (err error) {
			_, hash, err = e.run(f, phase)
			return err
		})
		return hash, err
	})
	if err != nil || hash == f.hash {
		return f, err
	}
	// Only the memo holds the bitcode: were each state of a long sequence to hold
	// its own, a large module could fill the memory within one build.
	return &function{name: f.name, hash: hash, parent: f, phase: phase}, nil
}

// run applies a phase to a function.
func (e *Engine) run(f *function, phase *phases.Phase) (after []byte, hash core.Hash, err error) {
	before, err := e.load(f)
	if err != nil {
		return nil, hash, err
	}
	err = e.open(before, func(m *capi.Module) error {
		if err := e.applyToPiece(m, phase); err != nil {
			return err
		}
		after = m.Bitcode()
		if bytes.Equal(after, before) {
			hash = f.hash
			return nil
		}
		hash = core.HashOf(after)
		if _, known := e.bitcode.get(hash); known {
			return nil
		}
		return m.Verify()
	})
	if err != nil {
		return nil, hash, failedAt(phase, f.name, err)
	}
	e.bitcode.put(hash, after)
	return after, hash, nil
}

func (e *Engine) applyToPiece(m *capi.Module, phase *phases.Phase) error {
	if phase.Attribute != nil {
		return phase.Apply(m, nil)
	}
	// What the function no longer uses would tell equal states apart.
	run := phase.Runs[0]
	return m.Run(run.Pipeline+",globaldce", e.withFlags(run.Flags))
}

// load returns the bitcode of f.
func (e *Engine) load(f *function) ([]byte, error) {
	if f.bitcode != nil {
		return f.bitcode, nil
	}
	if bitcode, ok := e.bitcode.get(f.hash); ok {
		return bitcode, nil
	}
	bitcode, hash, err := e.run(f.parent, f.phase)
	if err == nil && hash != f.hash {
		err = &core.Failure{
			Cause:   core.CauseUnstable,
			Message: fmt.Sprintf("phase %q gave different code on two builds of %s", f.phase.Name, f.name),
		}
	}
	return bitcode, err
}

// text returns the piece of f, ready to be joined.
func (e *Engine) text(f *function) (*irtext.Module, error) {
	return e.texts.getOrCompute(f.hash, func() (piece *irtext.Module, err error) {
		bitcode, err := e.load(f)
		if err != nil {
			return nil, err
		}
		err = e.open(bitcode, func(m *capi.Module) (err error) {
			piece, err = irtext.Parse(m.Text())
			return err
		})
		return piece, err
	})
}

// keepText takes the piece of f from its open module, which spares [Engine.text] a parse.
func (e *Engine) keepText(f *function, m *capi.Module) (*irtext.Module, error) {
	return e.texts.getOrCompute(f.hash, func() (*irtext.Module, error) { return irtext.Parse(m.Text()) })
}

// fromPiece returns the state of a function that was split from a module.
func (e *Engine) fromPiece(name, piece string) (*function, error) {
	key := core.HashOf(piece)
	if hash, ok := e.pieces.get(key); ok {
		if bitcode, ok := e.bitcode.get(hash); ok {
			return &function{name: name, hash: hash, bitcode: bitcode}, nil
		}
	}
	f := &function{name: name}
	err := e.open([]byte(piece), func(m *capi.Module) error {
		f.bitcode = m.Bitcode()
		return nil
	})
	if err != nil {
		return nil, fmt.Errorf("function %s cannot stand alone: %w", name, err)
	}
	f.hash = core.HashOf(f.bitcode)
	text, err := irtext.Parse(piece)
	if err != nil {
		return nil, err
	}
	e.texts.put(f.hash, text)
	e.pieces.put(key, f.hash)
	e.bitcode.put(f.hash, f.bitcode)
	return f, nil
}
