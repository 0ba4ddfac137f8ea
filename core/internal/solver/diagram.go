package solver

import (
	"encoding/binary"
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"sort"

	"github.com/attune/attune/core/internal/constraint"
)

// maxNodes bounds one layer, and so the memory that building takes.
const maxNodes = 1_000_000

var errTooLarge = errors.New("the diagram is too large")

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

// A node is kept only while its layer is built.
type node struct {
	// at is one of the paths that lead here, by depth.
	at    []int32
	paths float64
	rows  [][]int
}

// build makes the diagram, a layer at a time. Without edges it only counts.
func (g *group) build(budget float64, withEdges bool) (*diagram, error) {
	d := &diagram{layers: make([]layer, len(g.variables)), cut: make([]float64, len(g.checks)), passed: make([]float64, len(g.variables))}
	nodes := []node{{paths: 1, rows: g.rows}}
	for depth := range g.variables {
		// Rows bound the work themselves.
		if budget -= float64(len(nodes)) * float64(g.domain(depth).Len); budget < 0 && len(g.rows) == 0 {
			return nil, errTooLarge
		}
		var err error
		if nodes, err = g.grow(d, depth, nodes, withEdges); err != nil {
			return nil, err
		}
	}
	if withEdges {
		d.trim()
	}
	return d, nil
}

// grow gives the nodes of a depth their edges, and returns the nodes below.
func (g *group) grow(d *diagram, depth int, nodes []node, withEdges bool) (next []node, err error) {
	var (
		l             = &d.layers[depth]
		v, domain     = g.variables[depth], g.domain(depth)
		checks, first = g.checksAt(depth)
		values        = make([]float64, len(g.domains))
		byKey         = map[string]int32{}
		key           []byte
		known         []*constraint.Expr
	)
	for _, c := range g.checks[first+len(checks):] {
		known = append(known, c.Known(v)...)
	}
	for _, n := range nodes {
		l.first = append(l.first, int32(len(l.edges)))
		for before, i := range n.at {
			values[g.variables[before]] = g.domain(before).Value(int(i))
		}
		for i, rows := range n.choices(v, domain.Len) {
			values[v] = domain.Value(i)
			if broken, zeroDivisor := judge(checks, values); zeroDivisor {
				return nil, &ZeroDivisor{checks[broken].index, g.assignment(append(n.at, int32(i)))}
			} else if broken >= 0 {
				d.cut[first+broken] += n.paths
				continue
			}
			d.passed[depth] += n.paths
			key = key[:0]
			for _, part := range known {
				key = binary.LittleEndian.AppendUint64(key, math.Float64bits(part.Eval(values)))
			}
			to, merged := byKey[string(key)]
			if !merged {
				to, next = int32(len(next)), append(next, node{at: append(slices.Clip(n.at), int32(i)), rows: rows})
				// Nodes with rows never merge, until the last.
				if rows == nil || depth == len(g.variables)-1 {
					byKey[string(key)] = to
				}
			}
			if next[to].paths += n.paths; withEdges {
				l.edges = append(l.edges, edge{int32(i), to})
			}
			if len(byKey) > maxNodes {
				return nil, errTooLarge
			}
		}
	}
	l.first = append(l.first, int32(len(l.edges)))
	return next, nil
}

// choices yields the indices that variable v can take, each with the node's
// rows that have it.
func (n node) choices(v, all int) func(yield func(int, [][]int) bool) {
	return func(yield func(int, [][]int) bool) {
		for i := 0; i < all && len(n.rows) == 0; i++ {
			if !yield(i, nil) {
				return
			}
		}
		for rows := n.rows; len(rows) > 0; {
			end := sort.Search(len(rows), func(r int) bool { return rows[r][v] > rows[0][v] })
			if !yield(rows[0][v], rows[:end]) {
				return
			}
			rows = rows[end:]
		}
	}
}

func (g *group) assignment(path []int32) []int {
	at := make([]int, len(g.domains))
	for depth, i := range path {
		at[g.variables[depth]] = int(i)
	}
	return at
}

// trim counts the leaves below each node, and drops the edges that lead to none.
func (d *diagram) trim() {
	for depth := len(d.layers) - 1; depth >= 0; depth-- {
		l := &d.layers[depth]
		kept := layer{first: []int32{0}, leaves: make([]float64, len(l.first)-1)}
		for n := range kept.leaves {
			for _, e := range l.of(n) {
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

func (l *layer) of(n int) []edge { return l.edges[l.first[n]:l.first[n+1]] }

func (d *diagram) leaves(depth int, n int32) float64 {
	if depth == len(d.layers) {
		return 1
	}
	return d.layers[depth].leaves[n]
}

func (d *diagram) size() float64 { return d.leaves(0, 0) }

func find(edges []edge, value int) (int, bool) {
	return slices.BinarySearchFunc(edges, value, func(e edge, value int) int { return int(e.value) - value })
}

// follow returns the node that the variables lead to, or -1.
func (d *diagram) follow(variables, at []int) (n int) {
	for depth, v := range variables {
		edges := d.layers[depth].of(n)
		i, ok := find(edges, at[v])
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
	edges := d.layers[len(before)].of(n)
	i, ok := find(edges, from)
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
		for _, e := range d.layers[depth].of(int(n)) {
			at[v], n = int(e.value), e.to
			if left -= d.leaves(depth+1, n); left < 0 {
				break
			}
		}
	}
}
