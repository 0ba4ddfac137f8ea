package solver

import (
	"math/rand/v2"
	"slices"
)

// A diagram is a group's tree of assignments, in which nodes that the later
// constraints cannot tell apart are one. Its paths are the valid assignments.
type diagram struct {
	layers []layer
	// cut holds the paths that each of the group's checks ended, and passed those
	// that each depth let through. A difference of combinations would lose a
	// small count to rounding.
	cut, passed []float64
}

// A layer holds the nodes of one depth. Node n has edges[first[n]:first[n+1]],
// in the order of their values, and leaves[n] paths below it.
type layer struct {
	first  []int32
	edges  []edge
	leaves []float64
}

type edge struct{ value, to int32 }

// trim counts the leaves below each node, and drops the edges that lead to none.
func (d *diagram) trim() {
	for depth := len(d.layers) - 1; depth >= 0; depth-- {
		l := &d.layers[depth]
		kept := layer{first: make([]int32, 1, len(l.first)), edges: l.edges[:0], leaves: make([]float64, len(l.first)-1)}
		for n := range kept.leaves {
			for _, e := range l.edgesOf(n) {
				if leaves := d.leaves(depth+1, e.to); leaves > 0 {
					kept.edges = append(kept.edges, e)
					kept.leaves[n] += leaves
				}
			}
			kept.first = append(kept.first, int32(len(kept.edges)))
		}
		*l = kept
	}
}

func (l *layer) edgesOf(n int) []edge { return l.edges[l.first[n]:l.first[n+1]] }

func (d *diagram) leaves(depth int, n int32) float64 {
	if depth == len(d.layers) {
		return 1
	}
	return d.layers[depth].leaves[n]
}

func (d *diagram) size() float64 { return d.leaves(0, 0) }

func findEdge(edges []edge, value int) (int, bool) {
	return slices.BinarySearchFunc(edges, value, func(e edge, value int) int { return int(e.value) - value })
}

// follow returns the node that the variables lead to, or -1.
func (d *diagram) follow(variables, at []int) (n int) {
	for depth, v := range variables {
		edges := d.layers[depth].edgesOf(n)
		i, ok := findEdge(edges, at[v])
		if !ok {
			return -1
		}
		n = int(edges[i].to)
	}
	return n
}

func (d *diagram) seek(before, at []int, from, step int) (int, bool) {
	n := d.follow(before, at)
	if n < 0 {
		return 0, false
	}
	edges := d.layers[len(before)].edgesOf(n)
	i, ok := findEdge(edges, from)
	if !ok && step < 0 {
		i--
	}
	if i < 0 || i == len(edges) {
		return 0, false
	}
	return int(edges[i].value), true
}

func (d *diagram) sample(rng *rand.Rand, variables, at []int) {
	var n int32
	for depth, v := range variables {
		left := rng.Float64() * d.leaves(depth, n)
		for _, e := range d.layers[depth].edgesOf(int(n)) {
			at[v] = int(e.value)
			n = e.to
			left -= d.leaves(depth+1, n)
			if left < 0 {
				break
			}
		}
	}
}
