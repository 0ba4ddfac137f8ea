package gemm

// This file has the parameters of a target, and turns a point into a plan.

import (
	"fmt"
	"slices"

	"github.com/attune/attune/core"
	"github.com/attune/attune/evaluators/loopnest/internal/gemm/kernel"
)

const (
	maxRows, maxVectors = 16, 8
	// busySums is how many sums keep two units with a latency of four cycles busy.
	busySums = 8
)

func integers(name, level string, values ...int) core.Param {
	p := core.Param{Name: name, Level: level}
	slices.Sort(values)
	for _, value := range slices.Compact(values) {
		p.Values = append(p.Values, core.Value{Int: int64(value)})
	}
	return p
}

func names(name, level string, values ...string) core.Param {
	p := core.Param{Name: name, Level: level}
	for _, value := range values {
		p.Values = append(p.Values, core.Value{Name: value})
	}
	return p
}

// blockSizes returns a whole length, and those of some sizes that cut it.
func blockSizes(name string, whole int, sizes ...int) core.Param {
	sizes = slices.DeleteFunc(sizes, func(size int) bool { return size > whole*3/4 })
	return integers(name, "tile", append(sizes, whole)...)
}

func (t *target) lanes() int { return t.set.VectorBytes / t.elementBytes }

// widths returns the lanes that a shape's vectors may have. Narrow ones are for few columns.
func (t *target) widths() []int {
	widths := []int{t.lanes()}
	for lanes := t.lanes() / 2; lanes*t.elementBytes >= 16 && t.shape.N <= 3*lanes; lanes /= 2 {
		widths = append(widths, lanes)
	}
	return widths
}

// isCached reports whether all operands of a product fit in the first level of the cache.
func (t *target) isCached() bool {
	return t.shape.elements()*float64(t.elementBytes) <= float64(t.machine.L1)
}

func (t *target) space() core.SpaceDef {
	if t.shape == nil {
		return t.generalSpace()
	}
	def := core.SpaceDef{Params: slices.Concat(t.unrollParams(), t.copyParams(), t.cacheParams(), t.extraParams())}
	def.Constraints = t.constraints()
	return def
}

func (t *target) unrollParams() []core.Param {
	s := t.shape
	var rows, vectors []int
	for most := 1; most <= maxRows; most++ {
		rows = append(rows, kernel.NewCut(s.M, most).Size)
	}
	for most := 1; most <= maxVectors; most++ {
		vectors = append(vectors, min(most, kernel.DivideUp(s.N, slices.Min(t.widths()))))
	}
	edges := []string{kernel.Masked}
	if s.N%t.lanes() != 0 {
		edges = append(edges, kernel.Overlap, kernel.Dots)
	}
	unroll := []int{1, min(2, s.K), min(4, s.K), min(8, s.K)}
	if s.K <= 32 {
		unroll = append(unroll, s.K)
	}
	return []core.Param{
		integers("lanes", "unroll", t.widths()...),
		names("edge", "unroll", edges...),
		integers("U_rows", "unroll", rows...),
		integers("U_vectors", "unroll", vectors...),
		integers("U_steps", "unroll", unroll...),
		names("sums", "unroll", "from_C", "from_zero"),
	}
}

func (t *target) copyParams() []core.Param {
	s := t.shape
	copiesOfA := []string{kernel.Never}
	if !t.isCached() {
		copiesOfA = append(copiesOfA, kernel.First)
	}
	copiesOfB := []string{kernel.First}
	if !s.TransB {
		copiesOfB = []string{kernel.Never, kernel.Fused, kernel.First}
	}
	switch s.Constant {
	case "A":
		copiesOfA = append(copiesOfA, kernel.Once)
	case "B":
		copiesOfB = append(copiesOfB, kernel.Once)
	}
	return []core.Param{names("copy_A", "copy", copiesOfA...), names("copy_B", "copy", copiesOfB...)}
}

func (t *target) cacheParams() []core.Param {
	s := t.shape
	if t.isCached() {
		return nil
	}
	return []core.Param{
		blockSizes("T_rows", s.M, 96, 240, 600, 1200, 2400),
		blockSizes("T_columns", s.N, 8, 32, 64, 128, 192, 256, 320, 384, 512, 1024, 2048),
		blockSizes("T_steps", s.K, 16, 32, 64, 128, 192, 256, 384, 512, 768),
		integers("P_A", "prefetch", 0, 1),
		names("P_B", "prefetch", kernel.Never, kernel.Near, kernel.Far, kernel.Right),
		integers("P_C", "prefetch", 0, 1),
	}
}

func (t *target) extraParams() (params []core.Param) {
	s := t.shape
	if s.Bias || s.ReLU {
		params = append(params, names("finish", "extras", "fused", "after"))
	}
	if s.IsBatch {
		params = append(params, integers("P_batch", "extras", 0, 1))
	}
	if t.threads == 1 {
		return params
	}
	splits := []string{"none"}
	if s.IsBatch {
		splits = append(splits, "batch")
	}
	for columns := 1; columns <= t.threads; columns++ {
		if t.threads%columns == 0 {
			splits = append(splits, fmt.Sprintf("%dx%d", t.threads/columns, columns))
		}
	}
	return append(params, names("split", "threads", splits...))
}

func (t *target) registerRule() string {
	return fmt.Sprintf("U_rows * U_vectors + min(U_rows, U_vectors) + 1 <= %d", t.set.Registers)
}

func (t *target) constraints() []string {
	s := t.shape
	rules := []string{
		t.registerRule(),
		fmt.Sprintf("U_vectors == 1 || (U_vectors - 1) * lanes < %d", s.N),
		// A tile has enough sums, unless the shape has too few.
		fmt.Sprintf("U_rows * U_vectors >= %d || U_rows == %d && (U_vectors + 1) * lanes > %d", busySums, min(s.M, maxRows), s.N),
	}
	if s.N%t.lanes() != 0 {
		rules = append(rules,
			fmt.Sprintf(`edge == "masked" || %d %% lanes != 0`, s.N),
			`edge != "overlap" || U_vectors > 1`,
			fmt.Sprintf(`edge != "dots" || copy_A == "never" && 2 * (%d %% lanes) <= lanes && %t`, s.N, !s.TransA),
		)
	}
	if t.isCached() {
		return rules
	}
	copyFits := fmt.Sprintf("T_columns * T_steps <= %d", max(t.machine.L2/t.elementBytes, 4096))
	if !s.TransB {
		copyFits = `copy_B == "never" || ` + copyFits
	}
	return append(rules, copyFits)
}

func (t *target) generalSpace() core.SpaceDef {
	return core.SpaceDef{
		Params: []core.Param{
			integers("U_rows", "unroll", 3, 4, 5, 6, 8),
			integers("U_vectors", "unroll", 2, 3, 4),
			integers("U_steps", "unroll", 1, 2, 4),
			integers("copy_rows", "copy", 12, 24, 48, 96),
			integers("T_rows", "tile", 240, 600, 1200, 2400),
			integers("T_columns", "tile", 64, 128, 192, 256, 320, 384, 512),
			integers("T_steps", "tile", 128, 192, 256, 384, 512),
			integers("T_thin", "tile", 16, 32, 64, 128),
			integers("P_A", "prefetch", 0, 1),
			names("P_B", "prefetch", kernel.Never, kernel.Near),
			integers("P_C", "prefetch", 0, 1),
		},
		Constraints: []string{t.registerRule(), fmt.Sprintf("2 * U_rows * U_vectors > %d", t.set.Registers)},
	}
}

// plan gives the parameters that a target lacks the values that leave things alone.
func (t *target) plan(p core.Point) kernel.Plan {
	integer := func(name string, otherwise int) int {
		if value, ok := p.Params[name]; ok {
			return int(value.Int)
		}
		return otherwise
	}
	name := func(name, otherwise string) string {
		if value, ok := p.Params[name]; ok {
			return value.Name
		}
		return otherwise
	}
	const whole = 1 << 30
	plan := kernel.Plan{
		Set: t.set, Lanes: integer("lanes", t.lanes()), Edge: name("edge", kernel.Overlap),
		Rows: integer("U_rows", 1), Vectors: integer("U_vectors", 1), Unroll: integer("U_steps", 1),
		FromC: name("sums", "") == "from_C", CopyA: name("copy_A", kernel.Never), CopyB: name("copy_B", kernel.Never),
		BlockRows: integer("T_rows", whole), BlockColumns: integer("T_columns", whole), BlockSteps: integer("T_steps", whole),
		PrefetchA: integer("P_A", 0) == 1, PrefetchB: name("P_B", kernel.Never), PrefetchC: integer("P_C", 0) == 1,
		PrefetchBatch: integer("P_batch", 0) == 1, FusesFinish: name("finish", "") == "fused",
		Threads: t.threads, ColumnParts: 1,
		CachedElements: t.machine.L1 / t.elementBytes, CopyRows: integer("copy_rows", 0), ThinSteps: integer("T_thin", 0),
	}
	switch split := name("split", ""); split {
	case "":
	case "none":
		plan.Threads = 1
	case "batch":
		plan.SharesBatch = true
	default:
		var rowParts int
		_, _ = fmt.Sscanf(split, "%dx%d", &rowParts, &plan.ColumnParts) // The space has only such values.
	}
	return plan
}
