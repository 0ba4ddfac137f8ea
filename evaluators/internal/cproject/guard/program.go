package guard

import (
	"slices"

	"github.com/attune/attune/evaluators/internal/cproject/symtab"
)

// A node is a function of one of a program's objects.
type node struct {
	object int
	name   string
}

// ofPointers is the object of the nodes that calls through pointers go to. Each of those calls the
// functions whose addresses are taken, and that take its number of arguments.
const ofPointers = -1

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
	p := &program{frames: map[node]int64{}, callees: map[node][]node{}, exported: map[string][]node{}}
	parameters := map[node]int{}
	for i, b := range baselines {
		for _, f := range objects[i] {
			p.frames[node{i, f.Name}] = f.Frame + b.ReturnAddress
			parameters[node{i, f.Name}] = f.Parameters
		}
		for _, name := range b.Exported {
			p.exported[name] = append(p.exported[name], node{i, name})
		}
		for alias, name := range b.Aliases {
			p.exported[alias] = append(p.exported[alias], node{i, name})
		}
	}
	var taken []node
	pointers := map[node]bool{}
	for i, b := range baselines {
		for _, name := range b.Pointers {
			if name != b.Entry {
				taken = append(taken, p.find(i, name)...)
			}
		}
		for _, f := range objects[i] {
			var callees []node
			for _, call := range f.Calls {
				callees = append(callees, p.find(i, call.Callee)...)
				if symtab.IsIndirect(call.Callee) {
					pointers[node{ofPointers, call.Callee}] = true
				}
			}
			p.callees[node{i, f.Name}] = callees
		}
	}
	for pointer := range pointers {
		p.callees[pointer] = slices.DeleteFunc(slices.Clone(taken), func(f node) bool {
			return parameters[f] >= 0 && symtab.Indirect(parameters[f]) != pointer.name
		})
	}
	return p
}

// find returns what a name in one object may stand for.
func (p *program) find(object int, name string) []node {
	if symtab.IsIndirect(name) {
		return []node{{ofPointers, name}}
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
