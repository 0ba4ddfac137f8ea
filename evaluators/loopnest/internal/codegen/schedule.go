package codegen

// This file turns a variant's tree into a schedule of isl's.

import (
	"fmt"
	"slices"
	"strings"

	"github.com/attune/attune/evaluators/loopnest/internal/expr"
	"github.com/attune/attune/evaluators/loopnest/internal/isl"
	"github.com/attune/attune/evaluators/loopnest/internal/schedule"
	"github.com/attune/attune/evaluators/loopnest/internal/scop"
)

// A leaf is one of the tree's, with the loops around it.
type leaf struct {
	*schedule.Node
	name  string
	loops []*schedule.Loop
	// instances are what isl is to schedule. A contraction has one for each value of its loops' counters.
	instances isl.Set
}

func (l *leaf) tuple() string {
	if l.Contraction == nil {
		return l.Statement.Tuple()
	}
	return scop.Tuple(l.name, scop.Symbols("i", len(l.loops))...)
}

// counters returns those of some loops for an instance of a statement.
func (g *generator) counters(s *scop.Statement, loops []*schedule.Loop) (values []*expr.Expr) {
	for _, loop := range loops {
		values = append(values, loop.Counter(s, g.Tiles))
	}
	return values
}

func (g *generator) addLeaf(node *schedule.Node, loops []*schedule.Loop) *leaf {
	s := node.Statement
	l := &leaf{Node: node, name: s.Name, loops: loops, instances: g.Domains[s]}
	contraction := g.leaves[s.Name+"_tiles"]
	if node.Contraction != nil {
		l.name += "_tiles"
		l.instances = g.Domains[s].Apply(g.toTiles(l)).Subtract(g.waitingTiles(l)).Coalesce()
	} else if contraction != nil {
		l.instances = g.waitingTiles(contraction).Apply(g.toTiles(contraction).Reverse()).Intersect(l.instances).Coalesce()
	}
	g.leaves[l.name] = l
	return l
}

// toTiles maps the instances of a contraction's statement to its own.
func (g *generator) toTiles(l *leaf) isl.Map {
	return g.Map(l.Statement.Tuple() + " -> " + scop.Tuple(l.name, g.counters(l.Statement, l.loops)...))
}

// waitingTiles returns those in which a contraction's statement depends on something in the same tile.
func (g *generator) waitingTiles(l *leaf) isl.Set {
	waiting := g.Set("")
	for _, d := range l.Contraction.WaitsFor {
		from, to := d.From.Statement, d.To.Statement
		pairs := d.Pairs
		for _, loop := range l.loops {
			pairs = pairs.Intersect(g.Compare(from, loop.Counter(from, g.Tiles), "==", to, loop.Counter(to, g.Tiles)))
		}
		waiting = waiting.Union(pairs.Image().Apply(g.toTiles(l)).WithoutQuotients()).Coalesce()
	}
	return waiting
}

func (g *generator) scheduleOf(nodes []*schedule.Node, outer []*schedule.Loop) (all isl.Schedule) {
	for i, node := range nodes {
		var next isl.Schedule
		if node.Loop == nil {
			next = isl.Leaf(g.addLeaf(node, outer).instances)
		} else {
			next = g.scheduleOf(node.Body, append(slices.Clip(outer), node.Loop))
			label := fmt.Sprint("loop", len(g.labelled))
			g.labelled[label] = node.Loop
			next = next.InLoop(label, g.counterMap(node.Loop, len(outer)), loopType(node.Loop))
		}
		if i == 0 {
			all = next
		} else {
			all = all.Then(next)
		}
	}
	return all
}

// counterMap gives a loop's counter for each instance of the leaves in it.
func (g *generator) counterMap(loop *schedule.Loop, depth int) isl.Map {
	var maps []string
	for _, l := range g.leaves {
		if !slices.Contains(l.loops, loop) {
			continue
		}
		counter := expr.Counter(depth)
		if l.Contraction == nil {
			counter = loop.Counter(l.Statement, g.Tiles)
		}
		maps = append(maps, fmt.Sprintf("%s -> %s", l.tuple(), scop.Tuple("", counter)))
	}
	slices.Sort(maps)
	return g.Map(strings.Join(maps, "; "))
}

func loopType(loop *schedule.Loop) isl.LoopType {
	switch {
	case loop.IsSplit:
		return isl.Unrolled
	case loop.Tile != "", loop.IsParallel && !loop.IsJammed:
		return isl.Atomic
	case loop.Inner != nil, loop.IsJammed:
		return isl.Separated
	}
	return isl.Default
}

// chooseShared takes, on each way down the tree, the first loop that threads may share. If told
// to go deeper, it takes the second where there is one. It reports whether it has found any.
func (g *generator) chooseShared(nodes []*schedule.Node, deeper bool) (found bool) {
	for _, node := range nodes {
		switch {
		case g.Threads < 2:
		case node.Contraction != nil && node.Contraction.IsParallel:
			g.shared[node.Contraction] = true
			found = true
		case node.Loop == nil:
		case node.IsParallel:
			g.shared[node.Loop] = !deeper || !g.chooseShared(node.Body, false)
			found = true
		default:
			found = g.chooseShared(node.Body, deeper) || found
		}
	}
	return found
}
