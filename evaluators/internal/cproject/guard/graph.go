package guard

import (
	"maps"
	"slices"

	"gonum.org/v1/gonum/graph/simple"
	"gonum.org/v1/gonum/graph/topo"

	"github.com/attune/attune/evaluators/internal/cproject/symtab"
)

// A graph is the calls of a baseline or a candidate.
type graph struct {
	functions []*Function
	byName    map[string]*Function
	// calls holds each function's distinct calls, with aliases resolved.
	calls map[string][]symtab.Call
	// cycles has those that pass through pointers or other objects too, and directCycles only
	// those of direct calls. Depths go by the latter, so that attune cc, which sees one object,
	// comes to the same.
	cycles, directCycles cycles
	// depths remembers the answers of [graph.depthsFrom].
	depths map[depthKey]map[string]depth
}

func (b *Baseline) newGraph(functions []*Function) *graph {
	g := &graph{
		functions: functions,
		byName:    map[string]*Function{},
		calls:     map[string][]symtab.Call{},
		depths:    map[depthKey]map[string]depth{},
	}
	callees := map[string][]string{}
	for _, f := range functions {
		g.byName[f.Name] = f
		for _, call := range f.Calls {
			call.Callee = b.resolve(call.Callee)
			if !slices.Contains(g.calls[f.Name], call) {
				g.calls[f.Name] = append(g.calls[f.Name], call)
				callees[f.Name] = append(callees[f.Name], call.Callee)
			}
		}
	}
	g.directCycles = findCycles(callees)
	g.cycles = g.directCycles
	if len(b.Reentries) > 0 {
		all := maps.Clone(b.Reentries)
		maps.Copy(all, callees)
		g.cycles = findCycles(all)
	}
	return g
}

// cycles numbers the recursive functions from 1. Those that can call each other have one number.
type cycles map[string]int

func findCycles(callees map[string][]string) cycles {
	found := cycles{}
	for i, component := range components(callees) {
		if len(component) == 1 && !slices.Contains(callees[component[0]], component[0]) {
			continue
		}
		for _, name := range component {
			found[name] = i + 1
		}
	}
	return found
}

// include reports whether a call is one on a cycle.
func (c cycles) include(caller, callee string) bool { return c[caller] != 0 && c[caller] == c[callee] }

// components returns the strongly connected components among the callers, each after
// those that it calls.
func components[Node comparable](callees map[Node][]Node) (all [][]Node) {
	nodes := slices.Collect(maps.Keys(callees))
	numbers := map[Node]simple.Node{}
	g := simple.NewDirectedGraph()
	for i, node := range nodes {
		numbers[node] = simple.Node(i)
		g.AddNode(simple.Node(i))
	}
	for _, caller := range nodes {
		for _, callee := range callees[caller] {
			if to, isCaller := numbers[callee]; isCaller && callee != caller {
				g.SetEdge(simple.Edge{F: numbers[caller], T: to})
			}
		}
	}
	for _, found := range topo.TarjanSCC(g) {
		var component []Node
		for _, node := range found {
			component = append(component, nodes[node.ID()])
		}
		all = append(all, component)
	}
	return all
}

// reachable returns the nodes that some lead to, and those themselves.
func reachable[Node comparable](from []Node, next func(Node) []Node) map[Node]bool {
	seen := map[Node]bool{}
	for queue := slices.Clone(from); len(queue) > 0; queue = queue[1:] {
		if !seen[queue[0]] {
			seen[queue[0]] = true
			queue = append(queue, next(queue[0])...)
		}
	}
	return seen
}
