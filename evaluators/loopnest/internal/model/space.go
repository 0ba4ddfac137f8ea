package model

import (
	"fmt"
	"slices"

	"github.com/attune/attune/core"
	"github.com/attune/attune/evaluators/loopnest/internal/nest"
)

func integers(values ...int) (all []core.Value) {
	for _, value := range slices.Compact(values) {
		all = append(all, core.Value{Int: int64(value)})
	}
	return all
}

// Space has the levels variant, unroll, tile and prefetch.
func (m *Model) Space() (core.SpaceDef, error) {
	def := core.SpaceDef{Params: []core.Param{{Name: "variant", Level: "variant"}}}
	for _, v := range m.Variants {
		def.Params[0].Values = append(def.Params[0].Values, core.Value{Name: v.Name})
		for _, rule := range m.Rules(v) {
			def.Constraints = append(def.Constraints, fmt.Sprintf("variant != %q || %s", v.Name, rule.Text))
		}
	}
	for loop, l := range m.Loops {
		factors := &core.Range{Min: 1, Max: int64(min(l.Count, m.Registers-2, 16))}
		def.Params = append(def.Params, core.Param{Name: m.unrollName(loop), Level: "unroll", Range: factors})
	}
	for loop, l := range m.Loops {
		sizes := []int{48, 64, 96, 128, 192, 256, 384, 512, 768, 1024, 2048, 4096}
		sizes = slices.DeleteFunc(sizes, func(size int) bool { return size > l.Count*3/4 })
		sizes = append(sizes, l.Count)
		def.Params = append(def.Params, core.Param{Name: m.tileName(loop), Level: "tile", Values: integers(sizes...)})
	}
	for _, a := range m.arrays() {
		distances := []int{0, 4, 16, 64}
		if a.Len()*m.ElementSize() <= m.L1/2 {
			distances = distances[:1]
		}
		def.Params = append(def.Params, core.Param{Name: prefetchName(a), Level: "prefetch", Values: integers(distances...)})
	}
	space, err := core.NewSpace(def)
	if err == nil {
		m.unrollings = m.listUnrollings(space)
		def.Starts = m.starts(space)
	}
	return def, err
}

// arrays returns those that the nest uses.
func (m *Model) arrays() []*nest.Array {
	return slices.DeleteFunc(slices.Clone(m.Params), func(a *nest.Array) bool {
		return !slices.ContainsFunc(m.Refs(), func(r *nest.Ref) bool { return r.Array == a })
	})
}
