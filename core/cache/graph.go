package cache

import (
	"fmt"
	"unique"

	"github.com/attune/attune/core/eval"
	"github.com/attune/attune/core/space"
)

// A graph remembers what phases do: (state, phase) → state. A point whose
// phases walk only known edges needs no build to tell where it ends.
type graph struct {
	edges map[step]space.Hash
	// parts holds those of each state in which a build has ended.
	parts map[space.Hash][]partStart
}

type step struct {
	from  space.Hash
	phase unique.Handle[string]
}

// An edge is a step and where it leads. The first state of a build hangs off
// the hash of its parameters by the empty phase.
type edge struct {
	_     struct{} `cbor:",toarray"`
	From  space.Hash
	Phase string
	To    space.Hash
}

type partStart struct {
	_     struct{} `cbor:",toarray"`
	Name  string
	State space.Hash
}

// A graphUpdate is what one build adds to a graph.
type graphUpdate struct {
	Edges []edge `cbor:"1,keyasint,omitempty"`
	// Parts are those of the state PartsOf, if that is set.
	PartsOf space.Hash  `cbor:"2,keyasint,omitzero"`
	Parts   []partStart `cbor:"3,keyasint,omitempty"`
}

func newGraph() graph {
	return graph{edges: map[step]space.Hash{}, parts: map[space.Hash][]partStart{}}
}

func rootOf(p space.Point) space.Hash { return space.Point{Params: p.Params}.Hash() }

// leafOf identifies where a build of p ended. Points with the same active phases
// share a leaf, and so do any others that reach the same states.
func leafOf(p space.Point, build *eval.Build) space.Hash {
	if len(build.Trace) == 0 {
		return p.Hash()
	}
	root := rootOf(p)
	end := build.Trace.End()
	states := [][]byte{root[:], end[:]}
	for _, part := range build.Parts {
		end := part.Trace.End()
		states = append(states, end[:])
	}
	return space.HashOf(states...)
}

func (g graph) next(from space.Hash, phase string) (space.Hash, bool) {
	to, ok := g.edges[step{from, unique.Make(phase)}]
	return to, ok
}

// walk returns the traces that building p would give, or nil if an edge is
// unknown.
func (g graph) walk(p space.Point) *eval.Build {
	start, ok := g.next(rootOf(p), "")
	if !ok {
		return nil
	}
	build := &eval.Build{Trace: g.follow(start, p.Sequence)}
	parts, ok := g.parts[build.Trace.End()]
	if !ok {
		return nil
	}
	for _, part := range parts {
		trace := g.follow(part.State, p.Parts[part.Name])
		if trace == nil {
			return nil
		}
		build.Parts = append(build.Parts, eval.PartBuild{Name: part.Name, Trace: trace})
	}
	return build
}

func (g graph) follow(start space.Hash, sequence []string) eval.Trace {
	trace := append(make(eval.Trace, 0, len(sequence)+1), start)
	for _, phase := range sequence {
		to, ok := g.next(trace.End(), phase)
		if !ok {
			return nil
		}
		trace = append(trace, to)
	}
	return trace
}

// diff returns what a traced build of p shows that g lacks. A build that
// contradicts g has met a phase that is not deterministic, and fails.
func (g graph) diff(p space.Point, build *eval.Build) (graphUpdate, *eval.Failure) {
	var (
		update  graphUpdate
		failure *eval.Failure
	)
	addEdge := func(from space.Hash, phase string, to space.Hash) {
		known, ok := g.next(from, phase)
		if !ok {
			update.Edges = append(update.Edges, edge{From: from, Phase: phase, To: to})
		} else if known != to && failure == nil {
			message := fmt.Sprintf("phase %q gave different code on two builds of the same input", phase)
			failure = &eval.Failure{Cause: eval.CauseUnstable, Message: message}
		}
	}
	addTrace := func(sequence []string, trace eval.Trace) {
		for i, phase := range sequence {
			addEdge(trace[i], phase, trace[i+1])
		}
	}
	addEdge(rootOf(p), "", build.Trace[0])
	addTrace(p.Sequence, build.Trace)
	for _, part := range build.Parts {
		addTrace(p.Parts[part.Name], part.Trace)
	}
	if failure != nil {
		return graphUpdate{}, failure
	}
	if _, known := g.parts[build.Trace.End()]; !known {
		update.PartsOf = build.Trace.End()
		for _, part := range build.Parts {
			update.Parts = append(update.Parts, partStart{Name: part.Name, State: part.Trace[0]})
		}
	}
	return update, nil
}

func (g graph) apply(update graphUpdate) {
	for _, e := range update.Edges {
		g.edges[step{e.From, unique.Make(e.Phase)}] = e.To
	}
	if !update.PartsOf.IsZero() {
		g.parts[update.PartsOf] = update.Parts
	}
}
