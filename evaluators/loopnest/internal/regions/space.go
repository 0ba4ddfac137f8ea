package regions

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/attune/attune/core"
	"github.com/attune/attune/evaluators/loopnest/internal/codegen"
	"github.com/attune/attune/evaluators/loopnest/internal/expr"
	"github.com/attune/attune/evaluators/loopnest/internal/schedule"
)

// A parameter belongs to the variants with a loop, or a contraction, that it applies to.
type parameter struct {
	name, level string
	values      []core.Value
	start       core.Value
	applies     func(loop *schedule.Loop, c *schedule.Contraction) bool
}

func integers(name, level string, start int64, values ...int64) parameter {
	p := parameter{name: name, level: level, start: core.Value{Int: start}}
	for _, value := range values {
		p.values = append(p.values, core.Value{Int: value})
	}
	return p
}

// choice starts with the first name.
func choice(name string, names ...string) parameter {
	p := parameter{name: name, level: "threads", start: core.Value{Name: names[0]}}
	for _, value := range names {
		p.values = append(p.values, core.Value{Name: value})
	}
	return p
}

func (p parameter) where(applies func(*schedule.Loop, *schedule.Contraction) bool) parameter {
	p.applies = applies
	return p
}

func (e *evaluator) parameters() []parameter {
	isJammed := func(loop *schedule.Loop, _ *schedule.Contraction) bool { return loop.IsJammed }
	isVector := func(loop *schedule.Loop, _ *schedule.Contraction) bool {
		return loop.Inner != nil && loop.Inner.IsVector
	}
	contracts := func(_ *schedule.Loop, c *schedule.Contraction) bool { return c != nil }
	isParallel := func(loop *schedule.Loop, c *schedule.Contraction) bool {
		return loop.IsParallel || c != nil && c.IsParallel
	}
	// A wavefront's rows always go to the threads in turn.
	hasSchedule := func(loop *schedule.Loop, c *schedule.Contraction) bool {
		return isParallel(loop, c) && loop.Wavefront == nil
	}
	tile := func(name string, start int64, values ...int64) parameter {
		hasTile := func(loop *schedule.Loop, _ *schedule.Contraction) bool { return loop.Tile == name }
		return integers(name, "tile", start, values...).where(hasTile)
	}
	vectors := int64(2)
	if e.Machine.Registers >= 32 {
		vectors = 4
	}
	return []parameter{
		integers("U_jam", "unroll", 4, 1, 2, 3, 4, 6, 8).where(isJammed),
		integers("U_vector", "unroll", 1, 1, 2, 4).where(isVector),
		integers("align", "unroll", 0, 0, 1).where(isVector),
		integers("U_rows", "unroll", min(6, int64(e.Machine.Registers-3)/2+1), 1, 2, 3, 4, 5, 6, 8, 12).where(contracts),
		integers("U_columns", "unroll", vectors, 1, 2, 3, 4).where(contracts),
		tile(schedule.TileOuter, 16, 4, 8, 16, 32, 64),
		tile(schedule.TileMiddle, 32, 4, 8, 16, 32, 64, 128),
		tile(schedule.TileInner, 512, 32, 64, 128, 256, 512, 1024, 4096),
		tile(schedule.TileBlock, 96, 24, 48, 72, 96, 144, 192),
		integers("T_rows", "tile", 96, 24, 48, 96, 144, 192, 288).where(contracts),
		integers("T_columns", "tile", 2048, 256, 512, 1024, 2048, 4096).where(contracts),
		integers("T_steps", "tile", 256, 64, 128, 192, 256, 384, 512).where(contracts),
		choice("parallel", "outer", "inner", "none").where(isParallel),
		choice("schedule", "static", "dynamic").where(hasSchedule),
	}
}

// spaceOf has the levels variant, unroll, tile and threads. A point has only the parameters that its variant uses.
func (e *evaluator) spaceOf(t *target) core.SpaceDef {
	def := core.SpaceDef{Params: []core.Param{{Name: "variant", Level: "variant"}}}
	for _, v := range t.variants {
		def.Params[0].Values = append(def.Params[0].Values, core.Value{Name: v.Name})
		def.Starts = append(def.Starts, e.startOf(v))
	}
	for _, p := range e.parameters() {
		var users []string
		for _, v := range t.variants {
			if v.Uses(p.applies) {
				users = append(users, fmt.Sprintf("variant == %q", v.Name))
			}
		}
		param := core.Param{Name: p.name, Level: p.level, Values: p.values}
		if len(users) < len(t.variants) {
			param.When = strings.Join(users, " || ")
		}
		if users != nil {
			def.Params = append(def.Params, param)
		}
		if users != nil && p.name == "U_columns" && !slices.Contains(e.Without, "constraints") {
			def.Constraints = append(def.Constraints, fmt.Sprintf("!(%s) || %s", strings.Join(users, " || "), e.registerRule()))
		}
	}
	def.Starts = append(def.Starts, secondStarts(def.Starts)...)
	if slices.Contains(e.Without, "starts") {
		def.Starts = nil
	}
	return def
}

func (e *evaluator) startOf(v *schedule.Variant) core.Point {
	start := core.Point{Params: map[string]core.Value{"variant": {Name: v.Name}}}
	for _, p := range e.parameters() {
		if v.Uses(p.applies) {
			start.Params[p.name] = p.start
		}
	}
	// Tiles and panels are few and often uneven, so that they are best handed out as threads become free.
	if v.Uses(func(loop *schedule.Loop, c *schedule.Contraction) bool {
		return loop.IsParallel && loop.Tile != "" && loop.Wavefront == nil || c != nil && c.IsParallel
	}) {
		start.Params["schedule"] = core.Value{Name: "dynamic"}
	}
	return start
}

// registerRule has the sums of a register tile, a row of its right side, and a value of its left. At least
// half of the registers must be in use.
func (e *evaluator) registerRule() string {
	const used = "U_rows * U_columns + U_columns + 1"
	return fmt.Sprintf("%s <= %d && %[1]s >= %[3]d", used, e.Machine.Registers, min(e.Machine.Registers/2, 16))
}

// secondStarts gives the first variants that have them other values of the parameters whose best differ most between regions.
func secondStarts(starts []core.Point) (more []core.Point) {
	const variantsEach = 2
	for _, change := range []struct {
		name  string
		value core.Value
	}{
		{schedule.TileMiddle, core.Value{Int: 128}},
		{schedule.TileMiddle, core.Value{Int: 8}},
		{"align", core.Value{Int: 1}},
	} {
		changed := 0
		for _, start := range starts {
			if _, has := start.Params[change.name]; has && changed < variantsEach {
				params := maps.Clone(start.Params)
				params[change.name] = change.value
				more = append(more, core.Point{Params: params})
				changed++
			}
		}
	}
	return more
}

// variantOf returns nil if a point's is not among the target's.
func (t *target) variantOf(p core.Point) *schedule.Variant {
	for _, v := range t.variants {
		if v.Name == p.Params["variant"].Name {
			return v
		}
	}
	return nil
}

func (e *evaluator) plan(v *schedule.Variant, p core.Point) codegen.Plan {
	value := func(name string) int64 { return max(1, p.Params[name].Int) }
	plan := codegen.Plan{
		Variant: v, Tiles: expr.Values{}, VectorBytes: int64(e.Machine.VectorBytes),
		Aligns: p.Params["align"].Int == 1,
		Jam:    value("U_jam"), Unroll: value("U_vector"), Rows: value("U_rows"), Vectors: value("U_columns"),
		PanelRows: value("T_rows"), PanelColumns: value("T_columns"), PanelSteps: value("T_steps"),
		Threads: e.Threads, Deeper: p.Params["parallel"].Name == "inner", Schedule: p.Params["schedule"].Name,
	}
	if p.Params["parallel"].Name == "none" {
		plan.Threads = 1
	}
	for _, name := range []string{schedule.TileOuter, schedule.TileMiddle, schedule.TileInner, schedule.TileBlock} {
		plan.Tiles[name] = value(name)
	}
	return plan
}
