package rtl

import (
	"context"
	"encoding/binary"
	"fmt"
	"slices"
	"strings"

	"github.com/attune/attune/core"
	"github.com/attune/attune/evaluators/rtl/internal/assign"
	"github.com/attune/attune/evaluators/rtl/internal/counts"
	"github.com/attune/attune/evaluators/rtl/internal/emit"
	"github.com/attune/attune/evaluators/rtl/internal/flow"
	"github.com/attune/attune/evaluators/rtl/internal/ir"
	"github.com/attune/attune/evaluators/rtl/internal/phases"
)

// A memo holds the states of one target that have been met, and where phases lead from them.
type memo struct {
	*target
	root   *state
	states map[core.Hash]*state
	bytes  int64
}

type state struct {
	*ir.Function
	hash core.Hash
	next [len(phases.Letters)]*state
}

func newMemo(t *target) *memo {
	m := &memo{target: t, states: map[core.Hash]*state{}}
	m.root = m.intern(t.start)
	return m
}

func (m *memo) intern(f *ir.Function) *state {
	hash := core.Hash(f.Hash())
	if m.states[hash] == nil {
		const perRTL, perBlock, perState = 48, 48, 400
		m.states[hash] = &state{Function: f, hash: hash}
		m.bytes += int64(perRTL*f.Len() + perBlock*len(f.Blocks) + perState)
	}
	return m.states[hash]
}

// walk returns the last state of a request.
func (e *evaluator) walk(request core.Request) (*target, *state, core.Trace, error) {
	m := e.recent
	if m == nil || m.start.Name != request.Target || request.Fresh || m.bytes > e.setup.Memory/4 {
		t, err := e.target(request.Target)
		if err != nil {
			return nil, nil, nil, err
		}
		m = newMemo(t)
		if !request.Fresh {
			e.recent = m
		}
	}
	at := m.root
	trace := core.Trace{m.root.hash}
	for _, phase := range request.Point.Sequence {
		i := strings.Index(phases.Letters, phase)
		if i < 0 || len(phase) != 1 {
			return nil, nil, nil, fmt.Errorf("there is no phase %q", phase)
		}
		if at.next[i] == nil {
			if f := phases.Apply(at.Function, phase[0]); f == at.Function {
				at.next[i] = at
			} else {
				at.next[i] = m.intern(f)
			}
		}
		at = at.next[i]
		trace = append(trace, at.hash)
	}
	return m.target, at, trace, nil
}

func (e *evaluator) Build(_ context.Context, request core.Request) (*core.Build, error) {
	t, end, trace, err := e.walk(request)
	if err != nil {
		return nil, err
	}
	f := end.Clone()
	assign.Registers(f)
	code := emit.Finish(f)
	build := &core.Build{
		Trace:     trace,
		Code:      codeHash(code),
		Canonical: canonicalHash(f, code),
		Metrics:   core.Metrics{size: float64(code.Size())},
	}
	if t.neverRuns() {
		build.Inferred = e.dynamic(t.metrics)
	} else if !e.timed && !request.Fresh {
		if runs := t.infer(code); runs != nil {
			build.Inferred = core.Metrics{instructions: sum(runs)}
		}
	}
	return build, nil
}

// infer returns how often each word runs, or nil if no run has shown that.
func (t *target) infer(code *emit.Code) []uint64 {
	if shape := counts.New(code); t.flows[shape.Key] != nil {
		return shape.Runs(t.flows[shape.Key])
	}
	return nil
}

func sum(runs []uint64) (total float64) {
	for _, n := range runs {
		total += float64(n)
	}
	return total
}

// bytesOf takes slices of fixed-size values, which always encode.
func bytesOf(values any) []byte {
	bytes, _ := binary.Append(nil, binary.LittleEndian, values)
	return bytes
}

func codeHash(c *emit.Code) core.Hash {
	var references []int32
	for _, r := range slices.Concat(c.Calls, c.Addresses) {
		references = append(references, r.Offset, int32(r.Sym))
	}
	return core.HashOf(bytesOf(c.Words), bytesOf(references))
}

// canonicalHash is the same for codes that differ only in which register each live range
// has. That can decide what is saved and what is folded, so those count too. It changes f.
func canonicalHash(f *ir.Function, c *emit.Code) core.Hash {
	f.Keep(func(b int) bool { return len(f.Blocks[b].Code) > 0 })
	flow.Merge(f)
	assign.Release(f)
	hash := f.Hash()
	outline := fmt.Append(nil, len(c.Words), c.Saved)
	for in := range c.Final.All {
		outline = append(outline, byte(in.Op), byte(in.Cond), byte(in.Indexing))
	}
	return core.HashOf(hash[:], outline)
}
