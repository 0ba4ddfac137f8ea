package guard

import (
	"slices"

	"github.com/attune/attune/evaluators/llvm/internal/irtext"
)

// A node is a function of one of a program's objects.
type node struct {
	object int
	name   string
}

// pointers is the node that every call through a pointer goes to. It calls each function
// whose address is taken.
var pointers = node{-1, irtext.Indirect}

// A program is the calls among several objects.
type program struct {
	frames  map[node]int64
	callees map[node][]node
	// exported holds the functions that objects export, by name. A project may hold several
	// programs, and so several functions of one name.
	exported map[string][]node
}

// link takes the baseline of each object, and the functions that it holds now.
func link(baselines []*Baseline, objects [][]*Function) *program {
	p := &program{frames: map[node]int64{}, callees: map[node][]node{pointers: nil}, exported: map[string][]node{}}
	for i, b := range baselines {
		for _, f := range objects[i] {
			p.frames[node{i, f.Name}] = f.Frame + b.ReturnAddress
		}
		for _, name := range b.Exported {
			p.exported[name] = append(p.exported[name], node{i, name})
		}
		for alias, name := range b.Aliases {
			p.exported[alias] = append(p.exported[alias], node{i, name})
		}
	}
	for i, b := range baselines {
		for _, name := range b.Pointers {
			p.callees[pointers] = append(p.callees[pointers], p.find(i, name)...)
		}
		for _, f := range objects[i] {
			var callees []node
			for _, call := range f.Calls {
				callees = append(callees, p.find(i, call.Callee)...)
			}
			p.callees[node{i, f.Name}] = callees
		}
	}
	return p
}

// find returns what a name in one object may stand for.
func (p *program) find(object int, name string) []node {
	if name == irtext.Indirect {
		return []node{pointers}
	}
	if _, own := p.frames[node{object, name}]; own {
		return []node{{object, name}}
	}
	return p.exported[name]
}

// Connect tells the baselines of a project which of their calls lead back to them, so that
// they see the recursions that go through other objects or through pointers.
func Connect(baselines []*Baseline) {
	objects := make([][]*Function, len(baselines))
	for i, b := range baselines {
		objects[i] = b.Functions
	}
	p := link(baselines, objects)
	for i, b := range baselines {
		b.Reentries = p.reentries(i, b.Functions)
		b.graph = nil
	}
}

func (p *program) reentries(object int, functions []*Function) map[string][]string {
	outside := func(n node) []node {
		if n.object == object {
			return nil
		}
		return p.callees[n]
	}
	reentries := map[string][]string{}
	asked := map[string]bool{}
	for _, f := range functions {
		for _, call := range f.Calls {
			if _, own := p.frames[node{object, call.Callee}]; own || asked[call.Callee] {
				continue
			}
			asked[call.Callee] = true
			for n := range reachable(p.find(object, call.Callee), outside) {
				if n.object == object {
					reentries[call.Callee] = append(reentries[call.Callee], n.name)
				}
			}
			slices.Sort(reentries[call.Callee])
		}
	}
	return reentries
}

// Stack returns the deepest use of the stack by some objects, given their baselines and the
// functions that they hold now. It counts each function of a recursion once, a tail call
// as any other, and nothing for the functions of other objects.
func Stack(baselines []*Baseline, objects [][]*Function) (most int64) {
	p := link(baselines, objects)
	depths := map[node]int64{}
	for _, component := range components(p.callees) {
		var own, below int64
		for _, n := range component {
			own += p.frames[n]
			for _, callee := range p.callees[n] {
				below = max(below, depths[callee])
			}
		}
		for _, n := range component {
			depths[n] = own + below
		}
		most = max(most, own+below)
	}
	return most
}
