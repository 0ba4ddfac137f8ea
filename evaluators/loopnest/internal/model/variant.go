package model

import (
	"slices"

	"github.com/attune/attune/evaluators/loopnest/internal/nest"
)

// A Variant is a way to arrange a nest, with its unroll factors, tile sizes and
// prefetch distances still open.
type Variant struct {
	Name string
	// Order is that of the loops within a tile. The last is the inner loop, and
	// the others are unrolled and jammed into it.
	Order []int
	// Vector is the loop that is vectorised, or -1.
	Vector int
	// Copied are the references whose tiles are copied into panels.
	Copied []*nest.Ref
	// Tiled says that loops may be tiled and jammed.
	Tiled bool
	// Accumulates says that the written elements stay in registers throughout
	// the inner loop.
	Accumulates bool
}

// Inner returns the inner loop.
func (v *Variant) Inner() int { return v.Order[len(v.Order)-1] }

// Outer returns the other loops.
func (v *Variant) Outer() []int { return v.Order[:len(v.Order)-1] }

// TileOrder is that of the loops over tiles. A sum's inner loop is cut before the
// last outer one, so that a copied tile serves all the tiles of that.
func (v *Variant) TileOrder() []int {
	order := slices.Clone(v.Order)
	if n := len(order); v.Accumulates && v.Vector != v.Inner() && n > 1 {
		order[n-2], order[n-1] = order[n-1], order[n-2]
	}
	return order
}

// Across returns the one outer loop of a reference that canCopy be copied, or -1.
func (v *Variant) Across(r *nest.Ref) int {
	loops := slices.DeleteFunc(slices.Clone(v.Outer()), func(loop int) bool { return !r.Has(loop) })
	if len(loops) != 1 || !r.Has(v.Inner()) || len(v.Outer()) < 2 {
		return -1
	}
	return loops[0]
}
