package csource

// This file notes where C's integers could differ from those of mathematics, which the indices are.

import (
	"slices"

	"modernc.org/cc/v4"

	"github.com/attune/attune/evaluators/loopnest/internal/expr"
	"github.com/attune/attune/evaluators/loopnest/internal/scop"
)

// A requirement is an index that must not be negative, and what is wrong if it is.
type requirement struct {
	index  *expr.Expr
	reason string
}

// requireWithin notes that some indices must be values of a type. No index reaches the ends of 64 bits.
func (t *translator) requireWithin(of expr.Type, indices ...*expr.Expr) {
	low, high := int64(-1<<31), int64(1<<31-1)
	if of.IsUnsigned {
		low, high = 0, 1<<32-1
	}
	for _, index := range indices {
		if of.IsUnsigned || of.Size < expr.Long.Size {
			reason := "wraps around below " + expr.Const(low).C().Text + " with these sizes; use a wider, signed type"
			t.required = append(t.required, requirement{expr.New("-", index, expr.Const(low)), reason})
		}
		if of.Size < expr.Long.Size {
			reason := "wraps around past 32 bits with these sizes; use a wider type"
			t.required = append(t.required, requirement{expr.New("-", expr.Const(high), index), reason})
		}
	}
}

// convert notes that a conversion must keep an index's value. An unsigned one may wrap around
// and back, until it is compared, divided or converted.
func (t *translator) convert(index *expr.Expr, from, to expr.Type) {
	switch {
	case from.IsUnsigned && to.Size > from.Size:
		t.requireWithin(from, index)
	case !to.IsUnsigned && (to.Size < from.Size || from.IsUnsigned && to.Size == from.Size):
		t.requireWithin(to, index)
	}
}

// addHazards asks that, under some conditions, all that has been required since the last call holds.
func (t *translator) addHazards(node cc.Node, conditions ...*expr.Expr) {
	for _, r := range t.required {
		// A product of a counter and a size is a part of a subscript. Wrapped around, that would be far outside its array.
		if affine, product := t.region.Affine(r.index); product == nil {
			fails := expr.All(append(slices.Clip(conditions), expr.New("<", affine, expr.Const(0)))...)
			hazard := scop.Hazard{Depth: len(t.loops), Condition: fails, Place: t.placeOf(node), Reason: r.reason}
			t.region.Hazards = append(t.region.Hazards, hazard)
		}
	}
	t.required = nil
}
