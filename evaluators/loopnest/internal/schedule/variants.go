package schedule

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/attune/attune/evaluators/loopnest/internal/expr"
	"github.com/attune/attune/evaluators/loopnest/internal/isl"
	"github.com/attune/attune/evaluators/loopnest/internal/scop"
)

const (
	// isl gets these quotas for one schedule, and for the tests of one variant. Each is a few seconds' worth.
	schedulerQuota, variantQuota = 2e6, 10e6
	// A variant is dropped if the model expects it to take hopeless times as long as the best.
	hopeless = 3
	// maxVariants leaves a short search the time to try each.
	maxVariants = 8
	// After maxSetbacks tasks that were too hard for isl, only the simple variants are tried.
	maxSetbacks = 2
	// An expansion of up to cachedElements stays in the second level of cache.
	cachedElements = 1 << 15
)

// A source says where a variant's rows come from.
type source int

const (
	written source = iota
	// distributed and fused are isl's schedules with the fewest and with the most statements in a loop.
	distributed
	fused
	// belowOutermost is isl's schedule within the outermost loops as written.
	belowOutermost
)

// A recipe says how a variant is made.
type recipe struct {
	name string
	source
	// fuses keeps statements in the loops that they share. Otherwise they part, unless they share all.
	fuses bool
	tiles bool
	// contracts gives contractions their register tiles.
	contracts bool
}

var recipes = []recipe{
	{name: "distributed", source: written, contracts: true},
	{name: "distributed-tiled", source: written, tiles: true, contracts: true},
	{name: "scheduled-tiled", source: distributed, tiles: true, contracts: true},
	{name: "fused", source: fused, fuses: true},
	{name: "written", source: written, fuses: true},
	{name: "written-tiled", source: written, fuses: true, tiles: true},
	{name: "fused-tiled", source: fused, fuses: true, tiles: true},
	{name: "inner-scheduled", source: belowOutermost, contracts: true},
	{name: "distributed-plain", source: written},
}

// Options are what the variants are made for.
type Options struct {
	Threads     int
	VectorBytes int64
	// KeepsAll leaves in the variants that the model has no hope for.
	KeepsAll bool
	// Try, if set, is a last test of each variant, such as whether isl can write its loops.
	Try func(*Variant) error
}

// A deriver collects variants.
type deriver struct {
	Options
	variants []*Variant
	dropped  []string
	// setbacks counts the tasks that were too hard for isl.
	setbacks int
}

// Derive returns the variants of a region with the most promising first, and a sentence on each that was dropped.
func Derive(m *scop.Model, options Options) (variants []*Variant, dropped []string) {
	d := &deriver{Options: options}
	d.deriveFrom(m, "", nil)
	largest := 0.0
	for _, v := range m.Used() {
		largest = max(largest, m.Elements(v, m.Sizes))
	}
	all := d.deriveExpanded(m, "expanded-", 1.25*largest, nil)
	if all != nil && largest > cachedElements {
		d.deriveExpanded(m, "partly-expanded-", cachedElements, all)
	}
	slices.SortStableFunc(d.variants, func(a, b *Variant) int { return cmp.Compare(a.Cycles, b.Cycles) })
	d.setbacks = 0
	for _, v := range d.variants {
		if err := d.admit(v, variants); err != nil {
			d.drop(v.Name, err)
		} else {
			variants = append(variants, v)
		}
	}
	return variants, d.dropped
}

// deriveExpanded returns the expansions of up to so many elements, and adds their variants unless it has done so before.
func (d *deriver) deriveExpanded(m *scop.Model, prefix string, limit float64, before []string) (expansions []string) {
	region, expansions := m.Expand(limit)
	if region == nil || slices.Equal(expansions, before) {
		return nil
	}
	expanded, err := scop.New(m.ISL, region, m.ReordersSums)
	if err != nil {
		d.drop("those with expanded variables", err)
		return nil
	}
	d.deriveFrom(expanded, prefix, expansions)
	return expansions
}

func (d *deriver) drop(name string, reason error) {
	d.dropped = append(d.dropped, fmt.Sprintf("%s: %v", name, reason))
	if errors.Is(reason, isl.ErrTooHard) {
		d.setbacks++
	}
}

// admit says why a variant is not to join some better ones.
func (d *deriver) admit(v *Variant, better []*Variant) error {
	if len(better) > 0 && !d.KeepsAll {
		if ratio := v.Cycles / better[0].Cycles; ratio > hopeless || len(better) == maxVariants {
			return fmt.Errorf("the model expects %.2g times the time of %s", ratio, better[0].Name)
		}
	}
	if d.setbacks >= maxSetbacks && !v.isSimple {
		return isl.ErrTooHard
	}
	if d.Try == nil {
		return nil
	}
	return d.Try(v)
}

func (d *deriver) deriveFrom(m *scop.Model, prefix string, expansions []string) {
	rows := map[source]func() ([]Row, error){}
	for _, s := range []source{written, distributed, fused, belowOutermost} {
		rows[s] = sync.OnceValues(func() ([]Row, error) { return rowsOf(m, s) })
	}
	work := map[*scop.Statement]float64{}
	for _, s := range m.Statements {
		work[s] = m.Instances(s, m.Sizes)
	}
	shapes := map[string]bool{}
	for _, r := range recipes {
		v := &Variant{Name: prefix + r.name, Model: m, Expansions: expansions, Obstacles: map[*scop.Statement][]string{}}
		v.isSimple = r.source == written && !r.tiles
		b := &builder{Variant: v, recipe: r, Options: d.Options, work: work}
		err := isl.ErrTooHard
		if v.isSimple || d.setbacks < maxSetbacks {
			b.rows, err = rows[r.source]()
		}
		if err == nil {
			err = b.build()
		}
		if err != nil {
			d.drop(v.Name, err)
		} else if shape := shapeOf(v.Tree); !shapes[shape] {
			shapes[shape] = true
			d.variants = append(d.variants, v)
		}
	}
}

// shapeOf is alike for trees that give the same code.
func shapeOf(nodes []*Node) (shape string) {
	for _, n := range nodes {
		if n.Loop == nil {
			shape += fmt.Sprint(n.Statement.Name, n.Contraction != nil, ";")
			continue
		}
		walk(n.Body, nil, func(leaf *Node, _ []*Loop) { shape += n.Row[leaf.Statement].ISL() + "," })
		shape += n.Tile + "{" + shapeOf(n.Body) + "}"
	}
	return shape
}

func rowsOf(m *scop.Model, from source) (rows []Row, err error) {
	m.ISL.Begin(schedulerQuota)
	defer m.ISL.Scope()()
	for s, times := range m.WrittenTimes() {
		for len(rows) < len(times) {
			rows = append(rows, Row{})
		}
		for i, time := range times {
			rows[i][s] = time
		}
	}
	if from == written {
		return rows, nil
	}
	var first []Row
	if from == belowOutermost {
		first = rows[:min(2, len(rows))]
	}
	planned, err := readRows(m, plan(m, first, from == fused))
	if err := cmp.Or(m.ISL.Err(), err); err != nil {
		return nil, err
	}
	return complete(m, slices.Concat(first, planned)), nil
}

// complete adds rows for the counters that isl has given none, because they have only one value.
func complete(m *scop.Model, rows []Row) []Row {
	for _, s := range m.Statements {
		for depth := range s.Loops {
			row := Row{}
			for _, other := range m.Statements {
				row[other] = expr.Const(0)
			}
			row[s] = expr.Counter(depth)
			if isNew([]*scop.Statement{s}, rows, row) {
				rows = append(rows, row)
			}
		}
	}
	return rows
}

// plan has isl schedule what some first rows leave open.
func plan(m *scop.Model, first []Row, fuses bool) isl.Map {
	instances, validity, proximity := m.Set(""), m.Map(""), m.Map("")
	for _, s := range m.Statements {
		instances = instances.Union(m.Domains[s])
	}
	left := m.Dependences
	for _, row := range first {
		left = within(m, left, row)
	}
	for _, d := range binding(left) {
		validity = validity.Union(d.Pairs)
	}
	for _, v := range m.Used() {
		if m.IsWritten(v) {
			flow, _ := m.Flow(v)
			proximity = proximity.Union(flow)
		}
	}
	validity = validity.Coalesce()
	return isl.Plan(instances, validity, proximity.Intersect(validity).Coalesce(), fuses)
}

func readRows(m *scop.Model, times isl.Map) (rows []Row, err error) {
	for _, s := range m.Statements {
		// With the counters as parameters, each dimension has one value.
		time := m.Set(s.Tuple(), s.Counters()...).Apply(times)
		for dim := range time.Dimensions() {
			if dim == len(rows) {
				rows = append(rows, Row{})
			}
			index := time.Range(dim).Low
			if !index.IsLinear() {
				return nil, fmt.Errorf("isl's schedule for %s is not linear: %s", s.Name, index.C().Text)
			}
			rows[dim][s] = index.Linear().Expr()
		}
	}
	for _, row := range rows {
		for _, s := range m.Statements {
			row[s] = cmp.Or(row[s], expr.Const(0))
		}
	}
	return rows, nil
}
