package schedule

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/attune/attune/evaluators/loopnest/internal/scop"
)

// A builder makes the tree of one variant.
type builder struct {
	*Variant
	recipe
	Options
	rows []Row
	// work has the instances of each statement.
	work  map[*scop.Statement]float64
	noted map[string]bool
	err   error
}

// A scope is some statements within some loops.
type scope struct {
	statements []*scop.Statement
	// dependences are those among them, within one iteration of each loop. Tiles do not narrow them, so
	// that a tree is right for any size of tile.
	dependences []*scop.Dependence
	// outer has the rows of the loops that are not over tiles, and unused the indices of the variant's other rows.
	outer  []Row
	unused []int
	// entries estimates how often the scope is entered.
	entries float64
	// tiled has the rows of the loops over tiles.
	tiled []Row
}

func (s scope) of(statements []*scop.Statement) scope {
	s.statements = statements
	s.dependences = among(s.dependences, statements)
	return s
}

// enter returns the scope within a loop over a row, which stands for the variant's row at an index.
func (b *builder) enter(s scope, row Row, index int) scope {
	s.dependences = within(b.Model, s.dependences, row)
	s.outer = append(slices.Clip(s.outer), row)
	s.unused = keep(s.unused, func(other int) bool { return other != index })
	s.entries *= b.iterations(s.statements, row)
	return s
}

func (b *builder) build() error {
	b.ISL.Begin(variantQuota)
	b.noted = map[string]bool{}
	all := scope{statements: slices.Clone(b.Statements), dependences: b.Dependences, entries: 1}
	for index := range b.rows {
		all.unused = append(all.unused, index)
	}
	b.Tree = b.sequence(all)
	if err := cmp.Or(b.ISL.Err(), b.err); err != nil {
		return err
	}
	b.estimate()
	return nil
}

// sequence returns the nodes for a scope, one after another.
func (b *builder) sequence(s scope) (nodes []*Node) {
	var groups [][]*scop.Statement
	for _, group := range components(s.statements, binding(s.dependences)) {
		if last := len(groups) - 1; last >= 0 && b.shouldFuse(s, groups[last], group) {
			groups[last] = slices.Concat(groups[last], group)
		} else {
			groups = append(groups, group)
		}
	}
	for i, group := range groups {
		for _, d := range ofSums(s.dependences) {
			// If any term of a later group came first, the two now change places.
			isFromLater := slices.ContainsFunc(groups[i+1:], func(later []*scop.Statement) bool {
				return slices.Contains(later, d.From.Statement)
			})
			b.Reorders = b.Reorders || isFromLater && slices.Contains(group, d.To.Statement)
		}
		if b.ISL.Err() == nil && b.err == nil {
			nodes = append(nodes, b.nest(s.of(group)))
		}
	}
	return nodes
}

// shouldFuse reports whether two groups that could part are to share their next loop.
func (b *builder) shouldFuse(s scope, first, second []*scop.Statement) bool {
	both := s.of(slices.Concat(first, second))
	at := slices.IndexFunc(s.unused, func(index int) bool { return !b.isConstant(both.statements, b.rows[index]) })
	if at < 0 {
		return false
	}
	row := b.rows[s.unused[at]]
	if !isNew(first, s.outer, row) || !isNew(second, s.outer, row) || b.against(both.dependences, row) != nil {
		return false
	}
	if maxFreedom(both.statements, s.outer) == 1 {
		// That must not cost either its vectors.
		isSerial := func(group []*scop.Statement) bool { return b.carried(binding(among(s.dependences, group)), row) != nil }
		return !isSerial(both.statements) || isSerial(first) && isSerial(second)
	}
	if b.fuses && s.tiled == nil {
		return true
	}
	return b.shareAllLoops(both) && !slices.ContainsFunc(both.statements, func(one *scop.Statement) bool {
		return b.contractionOf(one, s) != nil
	})
}

// isConstant reports whether a row has one value for all of some statements.
func (b *builder) isConstant(statements []*scop.Statement, row Row) bool {
	first := row[statements[0]].Linear()
	return !slices.ContainsFunc(statements, func(s *scop.Statement) bool {
		return !first.IsConstant() || !row[s].Linear().IsConstant() || row[s].Linear().Constant != first.Constant
	})
}

// shareAllLoops reports whether the variant's rows have all of a scope in the same innermost loop.
func (b *builder) shareAllLoops(s scope) bool {
	rows := s.outer
	for _, index := range s.unused {
		row := b.rows[index]
		isNotNew := func(one *scop.Statement) bool { return !isNew([]*scop.Statement{one}, rows, row) }
		switch {
		case maxFreedom(s.statements, rows) == 0:
			return true
		case b.isConstant(s.statements, row):
		case slices.ContainsFunc(s.statements, isNotNew):
			return false
		default:
			rows = append(slices.Clip(rows), row)
		}
	}
	return true
}

// nest returns the node for a scope whose statements stay together.
func (b *builder) nest(s scope) *Node {
	if only := s.statements[0]; len(s.statements) == 1 {
		if freedom(only, s.outer) == 0 {
			return &Node{Statement: only}
		}
		if c := b.contractionOf(only, s); c != nil && len(binding(s.dependences)) == 0 {
			return b.contract(s, c)
		}
	}
	legal := b.legalRows(s)
	if b.tiles && s.tiled == nil {
		if node := b.tile(s, legal); node != nil {
			return node
		}
	}
	if len(legal) == 0 {
		return b.untangle(s)
	}
	if at := slices.IndexFunc(legal, func(index int) bool { return b.freesContraction(s, index) }); at >= 0 {
		return b.loop(s, b.rows[legal[at]], legal[at])
	}
	// The row that would make the worst inner loop goes outside.
	chosen := legal[0]
	for _, index := range legal[1:] {
		if b.costAsInner(s, index) > b.costAsInner(s, chosen) {
			chosen = index
		}
	}
	return b.loop(s, b.rows[chosen], chosen)
}

// freesContraction reports whether within a loop over the row at an index, a contraction could part from the rest.
func (b *builder) freesContraction(s scope, index int) bool {
	if len(s.statements) == 1 || maxFreedom(s.statements, s.outer) < 4 {
		return false
	}
	defer b.ISL.Scope()()
	inside := b.enter(s, b.rows[index], index)
	return slices.ContainsFunc(components(s.statements, binding(inside.dependences)), func(group []*scop.Statement) bool {
		return len(group) == 1 && b.contractionOf(group[0], inside) != nil
	})
}

// legalRows returns the indices of those that can be the next loop.
func (b *builder) legalRows(s scope) (legal []int) {
	for _, index := range s.unused {
		row := b.rows[index]
		if !isNew(s.statements, s.outer, row) {
			continue
		}
		if d := b.against(s.dependences, row); d == nil {
			legal = append(legal, index)
		} else if len(legal) > 0 {
			outer := nameOf(s.statements, b.rows[legal[0]])
			b.note(d, "the loop %s is not interchanged or tiled with %s", nameOf(s.statements, row), outer)
		}
	}
	return legal
}

// untangle takes the first row that tells some instances apart. That is always legal: the variant's
// rows keep all dependences, and the loops so far have only narrowed those.
func (b *builder) untangle(s scope) *Node {
	for _, index := range s.unused {
		if row := b.rows[index]; b.carried(binding(s.dependences), row) != nil && b.against(s.dependences, row) == nil {
			return b.loop(s, row, index)
		}
	}
	b.err = fmt.Errorf("its rows do not order %s", s.statements[0].Name)
	return nil
}

func (b *builder) loop(s scope, row Row, index int) *Node {
	if node := b.split(s, row); node != nil {
		return node
	}
	node := &Node{Loop: &Loop{Name: nameOf(s.statements, row), Row: row}}
	b.Reorders = b.Reorders || b.find(ofSums(s.dependences), row, ">") != nil
	inside := b.enter(s, row, index)
	node.Body = b.sequence(inside)
	switch {
	case b.err != nil || b.ISL.Err() != nil:
	case !slices.ContainsFunc(node.Body, func(n *Node) bool { return n.Loop != nil || n.Contraction != nil }):
		node.Inner = b.inner(s, s.dependences, row)
	default:
		node.IsParallel = b.isParallel(s, row)
		if len(node.Body) == 1 && node.Body[0].Loop != nil && node.Body[0].Inner != nil {
			b.jam(s, inside, node)
		}
	}
	return node
}

// minParallelWork is the instances for which it pays to wake threads.
const minParallelWork = 20000

func (b *builder) isParallel(s scope, row Row) bool {
	if !b.hasWorkForThreads(s) || b.iterations(s.statements, row) < 2 {
		return false
	}
	d := b.carried(s.dependences, row)
	if d != nil {
		b.note(d, "threads do not share the loop %s", nameOf(s.statements, row))
	}
	return d == nil
}

func (b *builder) hasWorkForThreads(s scope) bool {
	work := 0.0
	for _, one := range s.statements {
		work += b.work[one]
	}
	return b.Threads > 1 && (work/s.entries >= minParallelWork || b.KeepsAll)
}

// note says what a dependence forbids. Each statement gets one note of a kind for each loop, which is the first argument.
func (b *builder) note(d *scop.Dependence, format string, args ...any) {
	s := d.To.Statement
	if len(d.From.Loops) > len(s.Loops) {
		s = d.From.Statement
	}
	if key := fmt.Sprint(s.Name, format, args[0]); !b.noted[key] {
		b.noted[key] = true
		b.Obstacles[s] = append(b.Obstacles[s], fmt.Sprintf(format, args...)+", since "+d.Describe(b.Region))
	}
}
