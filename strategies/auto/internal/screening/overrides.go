package screening

import (
	"cmp"
	"context"
	"maps"
	"math"
	"slices"

	"github.com/attune/attune/core"
	"github.com/attune/attune/strategies/internal/moves"
)

// An overrider is for a kind whose parts may each have other values of the parameters. A trial of one move in
// the whole shows what that gains in every part, so it needs few trials of its own.
type overrider struct {
	run  core.Run
	kind core.PartKind
	// gains has what each move has saved in each part, since overrides were last made.
	gains map[string]map[moves.Move]float64
}

// note takes a trial that has made one move from another.
func (o *overrider) note(from core.Trial, m moves.Move, t core.Trial) {
	back := moves.Move{Param: m.Param, Value: from.Point.Params[m.Param]}
	for part, gain := range o.gainsByPart(from, t) {
		if o.gains[part] == nil {
			o.gains[part] = map[moves.Move]float64{}
		}
		o.gains[part][m] = gain
		o.gains[part][back] = -gain
	}
}

// gainsByPart returns nil if they leave much of the change in the cost unexplained, as when code has become data. It
// also does if much has only moved from one part to another, as when a function is inlined.
func (o *overrider) gainsByPart(from, to core.Trial) map[string]float64 {
	gains := map[string]float64{}
	before := costsOf(from)
	unexplained, moved := from.Cost-to.Cost, 0.0
	for _, part := range to.Parts {
		if o.kind.Has(part.Name) && !math.IsInf(part.Cost, 1) {
			gains[part.Name] = before[part.Name] - part.Cost
			unexplained -= gains[part.Name]
			moved += math.Abs(gains[part.Name])
		}
	}
	// A trial that has broken a guard has no cost, but most of its parts have.
	if to.Failure == nil && math.Abs(unexplained) > moved || 4*costOfUnshared(before, costsOf(to)) > moved {
		return nil
	}
	return gains
}

// costOfUnshared returns that of the parts which only one of two trials has.
func costOfUnshared(a, b partCosts) (cost float64) {
	for _, part := range slices.Concat(slices.Sorted(maps.Keys(a)), slices.Sorted(maps.Keys(b))) {
		_, isInA := a[part]
		_, isInB := b[part]
		if isInA != isInB {
			cost += a[part] + b[part]
		}
	}
	return cost
}

// override has each part try all the moves that have gained in it, and the best alone. It returns the best trial.
func (o *overrider) override(ctx context.Context, from core.Trial) (core.Trial, error) {
	s := newPartSearch(o.run, o.kind, from)
	overrideOf := func(m moves.Move) string { return o.kind.Override(m.Param, m.Value) }
	for part, gains := range o.gains {
		byGain := func(a, b moves.Move) int {
			return cmp.Or(cmp.Compare(gains[a], gains[b]), cmp.Compare(overrideOf(a), overrideOf(b)))
		}
		var all []edit
		for _, m := range slices.SortedFunc(maps.Keys(gains), byGain) {
			if gains[m] > 0 && m.Value != from.Point.Params[m.Param] {
				all = append(all, edit{overrideOf(m), true})
			}
		}
		if all != nil {
			s.pending[part] = [][]edit{all, {all[len(all)-1]}}
		}
	}
	clear(o.gains)
	err := s.descend(ctx, 1, 2)
	return s.best, err
}
