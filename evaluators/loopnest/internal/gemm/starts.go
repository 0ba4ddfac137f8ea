package gemm

// This file is the model, which gives a search its first points. The very first is the kernel that is not tuned.

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/attune/attune/core"
	"github.com/attune/attune/evaluators/loopnest/internal/gemm/kernel"
)

// wishes has the values that a point should come near to: a name, or a number that is not to be passed.
type wishes map[string]any

func (w wishes) with(changes wishes) wishes {
	changed := maps.Clone(w)
	maps.Copy(changed, changes)
	return changed
}

// point takes the first value of a parameter that has no other that fits.
func (w wishes) point(params []core.Param) core.Point {
	p := core.Point{Params: map[string]core.Value{}}
	for _, param := range params {
		p.Params[param.Name] = param.Values[0]
		for _, value := range param.Values {
			most, isNumber := w[param.Name].(int)
			if isNumber && int(value.Int) <= most || !isNumber && w[param.Name] == value.Name {
				p.Params[param.Name] = value
			}
		}
	}
	return p
}

// starts returns distinct points of the space, which has been made of the definition.
func (t *target) starts(def core.SpaceDef, space *core.Space) (starts []core.Point) {
	all := t.generalWishes()
	if t.shape != nil {
		all = t.shapeWishes(def.Params, space)
	}
	for _, w := range all {
		p := w.point(def.Params)
		isSame := func(other core.Point) bool { return maps.Equal(other.Params, p.Params) }
		if space.Check(p) == nil && !slices.ContainsFunc(starts, isSame) {
			starts = append(starts, p)
		}
	}
	return starts
}

// blocks has a block of B fill over half of the second level of cache, and the A of a tile a part of the first.
func (t *target) blocks(steps int) wishes {
	return wishes{"T_rows": 1 << 31, "T_steps": steps, "T_columns": t.machine.L2 * 5 / 8 / t.elementBytes / steps}
}

func (t *target) generalWishes() []wishes {
	vectors := 2
	if t.set.Registers >= 32 {
		vectors = 4
	}
	first := t.blocks(256).with(wishes{
		"U_rows": 6, "U_vectors": vectors, "U_steps": 2, "copy_rows": 24, "T_rows": 1200, "T_thin": 32, "P_A": 1, "P_C": 1,
	})
	return []wishes{
		first,
		first.with(t.blocks(384)),
		first.with(wishes{"P_B": kernel.Near}),
		first.with(wishes{"U_rows": 2 * vectors, "U_vectors": 3}),
		first.with(wishes{"T_thin": 16, "copy_rows": 48}),
	}
}

func (t *target) shapeWishes(params []core.Param, space *core.Space) []wishes {
	s := t.shape
	common := t.usualWishes()
	tiles := t.rankTiles(common, params, space)
	first := tiles[0]
	all := []wishes{first}
	if !t.isCached() {
		// One column of tiles at a time, with its panel in the first level of cache.
		panelBytes := first["U_vectors"].(int) * t.set.VectorBytes
		narrow := wishes{"T_columns": 1, "T_steps": t.machine.L1 / 2 / panelBytes, "T_rows": 240, "P_A": 0, "P_B": kernel.Right}
		thin := first.with(narrow).with(wishes{"T_steps": 16, "copy_B": kernel.Never, "sums": "from_C", "P_C": 0})
		inPlace := wishes{"copy_B": kernel.Never, "T_columns": s.N, "T_steps": s.K, "U_rows": 6, "U_vectors": t.set.Registers / 8}
		all = append(all, first.with(narrow).with(wishes{"copy_B": kernel.Fused}), first.with(inPlace))
		if s.M <= 32 {
			all = append(all, thin, thin.with(wishes{"T_steps": 32}))
		} else {
			all = append(all, first.with(t.blocks(min(s.K, 512))))
		}
	}
	all = append(all, tiles[1:min(3, len(tiles))]...)
	other := func(name string, a, b any) wishes {
		if first[name] == a {
			return first.with(wishes{name: b})
		}
		return first.with(wishes{name: a})
	}
	return append(all,
		other("edge", kernel.Masked, kernel.Overlap),
		other("copy_B", kernel.Fused, kernel.Never),
		other("sums", "from_C", "from_zero"),
		other("sums", "from_C", "from_zero").with(wishes{"U_steps": 32}),
		other("U_steps", 32, 2),
		other("P_B", kernel.Near, kernel.Never),
	)
}

// usualWishes has all but the tile.
func (t *target) usualWishes() wishes {
	s := t.shape
	bytesOf := func(rows, columns int) int { return rows * columns * t.elementBytes }
	w := t.blocks(min(s.K, 256)).with(wishes{"U_steps": 4, "sums": "from_C", "copy_B": kernel.Never, "finish": "fused"})
	if bytesOf(s.K, s.N) <= t.machine.L2/2 {
		w["T_steps"], w["T_columns"] = s.K, s.N
	}
	if bytesOf(s.M, s.N) > t.machine.L2/4 {
		w["sums"], w["P_C"] = "from_zero", 1
	}
	if bytesOf(s.M, s.K) > t.machine.L2/2 && s.N > 128 {
		w["P_A"] = 1
	}
	isAligned := s.isAligned && bytesOf(1, s.LDB)%t.set.VectorBytes == 0
	switch {
	case s.Constant == "B":
		w["copy_B"] = kernel.Once
	case s.TransB || s.M >= 256 && bytesOf(s.K, s.LDB) > t.machine.L2:
		w["copy_B"] = kernel.First
	case s.M > 32 && (!isAligned || s.LDB > 32 && bytesOf(s.K, s.LDB) > 2*t.machine.L1):
		w["copy_B"] = kernel.Fused
	}
	if s.TransA && bytesOf(s.K, s.LDA) > t.machine.L2/4 {
		w["copy_A"], w["T_rows"] = kernel.First, 1200
	}
	if s.TransA && s.Constant == "A" {
		w["copy_A"] = kernel.Once
	}
	w["split"] = t.usualSplit()
	return w
}

func (t *target) usualSplit() string {
	s := t.shape
	switch {
	case s.operations() < float64(t.threads<<19):
		return "none"
	case s.batch >= t.threads:
		return "batch"
	case s.N >= s.M:
		return fmt.Sprintf("1x%d", t.threads)
	}
	return fmt.Sprintf("%dx1", t.threads)
}

// rankTiles returns the wishes for each size of tile with its best edge, and the quickest first.
func (t *target) rankTiles(common wishes, params []core.Param, space *core.Space) (ranked []wishes) {
	type candidate struct {
		wishes
		cycles float64
	}
	var all []candidate
	for _, lanes := range t.widths() {
		for rows := range maxRows {
			for vectors := range maxVectors {
				for _, edge := range []string{kernel.Overlap, kernel.Masked, kernel.Dots} {
					w := common.with(wishes{"lanes": lanes, "U_rows": rows + 1, "U_vectors": vectors + 1, "edge": edge})
					if p := w.point(params); space.Check(p) == nil {
						all = append(all, candidate{w, t.cycles(t.plan(p))})
					}
				}
			}
		}
	}
	slices.SortStableFunc(all, func(a, b candidate) int { return cmp.Compare(a.cycles, b.cycles) })
	seen := map[[3]int]bool{}
	for _, c := range all {
		plan := t.plan(c.point(params))
		rows, columns, _ := plan.Cuts(&t.shape.Shape)
		if size := [3]int{plan.Lanes, rows.Size, columns.Count}; !seen[size] {
			seen[size] = true
			ranked = append(ranked, c.wishes)
		}
	}
	return ranked
}

// cycles estimates those of a product, for a core that starts two multiplications and two loads in each.
func (t *target) cycles(plan kernel.Plan) (cycles float64) {
	s := t.shape
	steps := float64(s.K)
	rows, columns, dotColumns := plan.Cuts(&s.Shape)
	// A vector of B costs more than a value of A if it comes from the second level of cache.
	loadOfB := 1.0
	if s.K*s.N*t.elementBytes > t.machine.L1 {
		loadOfB = 2
	}
	for height, rowTiles := range map[int]int{rows.Size: rows.Count - rows.Smaller, rows.Size - 1: rows.Smaller} {
		for width, columnTiles := range map[int]int{columns.Size: columns.Count - columns.Smaller, columns.Size - 1: columns.Smaller} {
			sums, loads := float64(height*width), float64(height)+loadOfB*float64(width)
			step := max(sums, loads, busySums)/2 + loads/16
			cycles += float64(rowTiles*columnTiles) * (steps*step + sums + 8)
		}
	}
	if s.N%plan.Lanes != 0 && plan.Edge == kernel.Masked {
		cycles += float64(s.M)
	}
	dot := float64(kernel.DivideUp(s.K, plan.Lanes))*0.75 + 3
	return cycles + float64(dotColumns)*(float64(s.M)*dot+steps)
}
