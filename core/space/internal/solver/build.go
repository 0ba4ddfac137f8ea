package solver

import (
	"errors"
	"slices"
	"sort"

	"github.com/attune/attune/core/space/internal/constraint"
)

const (
	// maxNodes bounds one layer, and so the memory that building takes.
	maxNodes = 1_000_000
	// sweepSize is the most values that are evaluated at once.
	sweepSize = 256
)

var errTooLarge = errors.New("the diagram is too large")

// nodes are those of one depth, while the diagram is built.
type nodes struct {
	// examplePaths holds, for each node, one path that leads to it: an index for each
	// earlier variable. paths counts them all.
	examplePaths []int32
	paths        []float64
	rows         [][][]int
}

// build makes the diagram, a layer at a time. Without edges it only counts.
func (g *group) build(budget float64, withEdges bool) (*diagram, error) {
	d := &diagram{
		layers: make([]layer, len(g.variables)),
		cut:    make([]float64, len(g.checks)),
		passed: make([]float64, len(g.variables)),
	}
	above := nodes{paths: []float64{1}, rows: [][][]int{g.rows}}
	for depth := range g.variables {
		budget -= float64(len(above.paths)) * float64(g.domain(depth).Len)
		// Rows bound the work themselves.
		if budget < 0 && len(g.rows) == 0 {
			return nil, errTooLarge
		}
		b := g.newBuilder(d, depth, withEdges)
		b.reserve(min(len(above.paths)*g.domain(depth).Len, 1<<18))
		for n := range above.paths {
			if err := b.grow(&above, n); err != nil {
				return nil, err
			}
		}
		above = b.below
	}
	if withEdges {
		d.trim()
	}
	return d, nil
}

// A builder gives the nodes of one depth their edges, and makes the nodes below.
type builder struct {
	*group
	*diagram
	depth     int
	withEdges bool
	below     nodes

	// sweeps are the checks of this depth, of which the first is check firstCheck.
	sweeps     []*constraint.Sweep
	firstCheck int
	// inputs are the parts of those checks that earlier variables decide.
	inputs        []*constraint.Expr
	inputKey      []float64
	byInputs      keyTable
	columnResults []*columnResult
	scratch       columnResult
	// Two nodes below are one if they agree on the parts of the later checks
	// that are known by now. keyVaries says that some part has this depth's variable.
	parts     []*constraint.Sweep
	keyVaries bool
	merged    keyTable

	// column holds the values of the indices in span.
	span                [2]int
	values, column, key []float64
	truths, known       [][]float64
}

func (g *group) newBuilder(d *diagram, depth int, withEdges bool) *builder {
	b := &builder{group: g, diagram: d, depth: depth, withEdges: withEdges, values: make([]float64, len(g.domains))}
	v := g.variables[depth]
	checks, first := g.checksAt(depth)
	for _, c := range checks {
		b.sweeps = append(b.sweeps, c.Sweep(v))
		b.inputs = append(b.inputs, c.Known(v-1)...)
	}
	for _, c := range g.checks[first+len(checks):] {
		for _, part := range c.Known(v) {
			if !slices.ContainsFunc(b.parts, func(s *constraint.Sweep) bool { return s.Equal(part) }) {
				b.parts = append(b.parts, part.Sweep(v))
			}
		}
	}
	b.firstCheck = first
	b.keyVaries = slices.ContainsFunc(b.parts, (*constraint.Sweep).Varies)
	b.truths = make([][]float64, len(b.sweeps))
	b.known = make([][]float64, len(b.parts))
	b.key = make([]float64, len(b.parts))
	d.layers[depth].first = []int32{0}
	return b
}

// reserve makes room for so many edges. Memory that is never touched costs far
// less than growing does.
func (b *builder) reserve(edges int) {
	if b.withEdges {
		b.layers[b.depth].edges = make([]edge, 0, edges)
	}
	b.below = nodes{examplePaths: make([]int32, 0, min(edges*(b.depth+1), 1<<20)), paths: make([]float64, 0, edges)}
	b.merged.keys = make([]float64, 0, min(edges*len(b.parts), 1<<20))
}

// grow tries each value below node n.
func (b *builder) grow(above *nodes, n int) (err error) {
	path := above.examplePaths[n*b.depth : (n+1)*b.depth]
	v := b.variables[b.depth]
	for before, i := range path {
		b.values[b.variables[before]] = b.domain(before).Value(int(i))
	}
	if len(b.rows) == 0 {
		for from, all := 0, b.domain(b.depth).Len; from < all && err == nil; from += sweepSize {
			err = b.try(path, above.paths[n], from, min(from+sweepSize, all), nil)
		}
	} else {
		for rows := above.rows[n]; len(rows) > 0 && err == nil; {
			end := sort.Search(len(rows), func(r int) bool { return rows[r][v] > rows[0][v] })
			err = b.try(path, above.paths[n], rows[0][v], rows[0][v]+1, rows[:end])
			rows = rows[end:]
		}
	}
	l := &b.layers[b.depth]
	l.first = append(l.first, int32(len(l.edges)))
	return err
}

// try takes the indices from one up to another, below a node.
func (b *builder) try(path []int32, paths float64, from, end int, rows [][]int) error {
	if span := [2]int{from, end}; span != b.span {
		b.span = span
		b.column = b.column[:0]
		for i := from; i < end; i++ {
			b.column = append(b.column, b.domain(b.depth).Value(i))
		}
	}
	v, err := b.checkColumn(path)
	if err != nil {
		return err
	}
	for c, count := range v.broken {
		b.cut[b.firstCheck+c] += paths * count
	}
	if len(v.passing) == 0 {
		return nil
	}
	b.passed[b.depth] += paths * float64(len(v.passing))
	for p, part := range b.parts {
		b.known[p] = part.Over(b.column, b.values)
	}
	to := -1
	l := &b.layers[b.depth]
	for _, i := range v.passing {
		if to < 0 || b.keyVaries {
			to = b.reach(path, from, i, rows)
		}
		b.below.paths[to] += paths
		if b.withEdges {
			l.edges = append(l.edges, edge{int32(from + i), int32(to)})
		}
	}
	if b.merged.count > maxNodes || len(l.edges) > maxEdges {
		return errTooLarge
	}
	return nil
}

// reach returns the node below, and makes it if it is new. Nodes with rows stay
// apart, until the last.
func (b *builder) reach(path []int32, from, i int, rows [][]int) int {
	to := len(b.below.paths)
	if rows == nil || b.depth == len(b.variables)-1 {
		for p := range b.key {
			b.key[p] = b.known[p][i]
		}
		to = b.merged.number(b.key)
	}
	if to == len(b.below.paths) {
		b.below.examplePaths = append(append(b.below.examplePaths, path...), int32(from+i))
		b.below.paths = append(b.below.paths, 0)
		if rows != nil {
			b.below.rows = append(b.below.rows, rows)
		}
	}
	return to
}

func (g *group) assignment(path []int32) []int {
	at := make([]int, len(g.domains))
	for depth, i := range path {
		at[g.variables[depth]] = int(i)
	}
	return at
}
