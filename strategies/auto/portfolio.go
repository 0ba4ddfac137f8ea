package auto

import (
	"context"
	"maps"
	"math"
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

// tryTails gives each part the best of some sequences. It returns the parts that still break a guard.
func (s *partSearch) tryTails(ctx context.Context, p plan, tails [][]string) (faulty []string, err error) {
	if err := s.rebase(ctx, p); err != nil {
		return nil, err
	}
	for batch := range slices.Chunk(tails, s.batch) {
		var points []core.Point
		for _, tail := range batch {
			points = append(points, s.point(func(*climber) []string { return tail }))
		}
		trials, err := s.run.Evaluate(ctx, points...)
		if err != nil {
			return nil, err
		}
		for _, t := range trials {
			for _, name := range s.names {
				s.climbers[name].consider(resultOf(t, name))
			}
		}
		faulty, err = s.combine(ctx)
		if err != nil {
			return nil, err
		}
	}
	return faulty, nil
}

// startFromPortfolio moves the search to the portfolio's plan, unless the best start is still better when
// each part has the best of the tails. Such starts are short already, so they are not pruned.
func startFromPortfolio(ctx context.Context, whole *wholeSearch, parts *partSearch, p *portfolio) error {
	plans, err := whole.evaluate(ctx, []plan{p.plan})
	if err != nil {
		return err
	}
	if math.IsInf(plans[0].cost, 1) {
		return nil
	}
	faulty, err := parts.tryTails(ctx, plans[0], p.tails)
	if err == nil && faulty != nil {
		faulty, err = parts.search(ctx, plans[0], parts.repairTrials())
	}
	if err != nil {
		return err
	}
	if whole.penalties.cost(parts.together) <= whole.plan.cost {
		// No sequence repairs these parts, so the whole must, even at a price.
		for _, name := range faulty {
			whole.penalties[name] = stubbornFailures
		}
		plans, err = whole.evaluate(ctx, plans)
		whole.plan = plans[0]
	}
	whole.fillSweep()
	whole.sweepFirst(faulty)
	whole.sweepParamsFirst()
	return err
}
