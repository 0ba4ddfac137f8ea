package core

import (
	"fmt"
	"unique"
)

// A graph remembers what phases do: (state, phase) → state. A point whose
// phases walk only known edges needs no build to tell where it ends.
type graph struct {
	edges map[step]Hash
	parts map[Hash][]partStart
}

type step struct {
	from  Hash
	phase unique.Handle[string]
}

// An edge is a step and where it leads. The first state of a build hangs off
// the hash of its parameters by the empty phase.
type edge struct {
	_     struct{} `cbor:",toarray"`
	From  Hash
	Phase string
	To    Hash
}

type partStart struct {
	_     struct{} `cbor:",toarray"`
	Name  string
	State Hash
}

// growth is what one build adds to a graph.
type growth struct {
	Edges []edge `cbor:"1,keyasint,omitempty"`
	// Parts are those of the state Split, if that is set.
	Split Hash        `cbor:"2,keyasint,omitzero"`
	Parts []partStart `cbor:"3,keyasint,omitempty"`
}

func newGraph() graph {
	return graph{edges: map[step]Hash{}, parts: map[Hash][]partStart{}}
}

func root(p Point) Hash { return Point{Params: p.Params}.Hash() }

func (g graph) next(from Hash, phase string) (Hash, bool) {
	to, ok := g.edges[step{from, unique.Make(phase)}]
	return to, ok
}

// walk returns the traces that building p would give, or nil if an edge is
// unknown.
func (g graph) walk(p Point) *Build {
	start, ok := g.next(root(p), "")
	if !ok {
		return nil
	}
	build := &Build{Trace: g.follow(start, p.Sequence)}
	parts, ok := g.parts[build.Trace.End()]
	if !ok {
		return nil
	}
	for _, part := range parts {
		trace := g.follow(part.State, p.Parts[part.Name])
		if trace == nil {
			return nil
		}
		build.Parts = append(build.Parts, PartBuild{Name: part.Name, Trace: trace})
	}
	return build
}

func (g graph) follow(start Hash, sequence []string) Trace {
	trace := append(make(Trace, 0, len(sequence)+1), start)
	for _, phase := range sequence {
		to, ok := g.next(trace.End(), phase)
		if !ok {
			return nil
		}
		trace = append(trace, to)
	}
	return trace
}

// compare returns what a traced build of p shows that g lacks. A build that
// contradicts g has met a phase that is not deterministic.
func (g graph) compare(p Point, build *Build) (growth, *Failure) {
	var (
		grown   growth
		failure *Failure
	)
	add := func(from Hash, phase string, to Hash) {
		switch known, ok := g.next(from, phase); {
		case !ok:
			grown.Edges = append(grown.Edges, edge{From: from, Phase: phase, To: to})
		case known != to && failure == nil:
			failure = &Failure{Cause: CauseUnstable, Message: fmt.Sprintf("phase %q gave different code on two builds of the same input", phase)}
		}
	}
	addAll := func(sequence []string, trace Trace) {
		for i, phase := range sequence {
			add(trace[i], phase, trace[i+1])
		}
	}
	add(root(p), "", build.Trace[0])
	addAll(p.Sequence, build.Trace)
	_, split := g.parts[build.Trace.End()]
	if !split {
		grown.Split = build.Trace.End()
	}
	for _, part := range build.Parts {
		addAll(p.Parts[part.Name], part.Trace)
		if !split {
			grown.Parts = append(grown.Parts, partStart{Name: part.Name, State: part.Trace[0]})
		}
	}
	if failure != nil {
		return growth{}, failure
	}
	return grown, nil
}

func (g graph) grow(grown growth) {
	for _, e := range grown.Edges {
		g.edges[step{e.From, unique.Make(e.Phase)}] = e.To
	}
	if !grown.Split.IsZero() {
		g.parts[grown.Split] = grown.Parts
	}
}

// leaf identifies where a build of p ended. Points with the same active phases
// share a leaf, and so do any others that reach the same states.
func leaf(p Point, build *Build) Hash {
	if len(build.Trace) == 0 {
		return p.Hash()
	}
	params, end := root(p), build.Trace.End()
	states := [][]byte{params[:], end[:]}
	for _, part := range build.Parts {
		end := part.Trace.End()
		states = append(states, end[:])
	}
	return HashOf(states...)
}
