package auto

import (
	"maps"
	"slices"

	"github.com/attune/attune/core"
)

// A portfolio is starts that differ only after their last phase on the whole target. Their
// tails are choices for each part, and so they need no trial as wholes.
type portfolio struct {
	// plan is that of the first.
	plan  plan
	tails [][]string
}

// findPortfolio returns the space's starts without all but the first of the portfolio, which is
// nil if there is none.
func findPortfolio(space *core.Space, wholeOnly map[string]bool) (starts []core.Point, found *portfolio) {
	var plans []plan
	for _, start := range space.Starts {
		p := splitStart(start, wholeOnly)
		beginsAlike := func(other plan) bool { return slices.Equal(other.head, p.head) && maps.Equal(other.params, p.params) }
		first := slices.IndexFunc(plans, beginsAlike)
		hasTail := len(p.head) > 0 && len(p.tail) > 0 && len(start.Parts) == 0
		if hasTail && first >= 0 && found == nil {
			found = &portfolio{plan: plans[first], tails: [][]string{plans[first].tail}}
		}
		if hasTail && first >= 0 && beginsAlike(found.plan) {
			found.tails = append(found.tails, p.tail)
			continue
		}
		starts = append(starts, start)
		if hasTail {
			plans = append(plans, p)
		}
	}
	return starts, found
}

// splitStart cuts a start after its last phase that needs the whole target.
func splitStart(start core.Point, wholeOnly map[string]bool) plan {
	cut := len(start.Sequence)
	for cut > 0 && !wholeOnly[start.Sequence[cut-1]] {
		cut--
	}
	return plan{head: start.Sequence[:cut], tail: start.Sequence[cut:], params: start.Params}
}

// isShorterThan reports whether a start has over twice the phases of any in the portfolio.
func (p *portfolio) isShorterThan(start core.Point) bool {
	return !slices.ContainsFunc(p.tails, func(tail []string) bool {
		return 2*(len(p.plan.head)+len(tail)) >= len(start.Sequence)
	})
}
