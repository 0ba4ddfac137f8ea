package auto

import (
	"cmp"
	"context"
	"math"
	"slices"
)

// cutSlack is the share of the cost that a longer tail may add.
const cutSlack = 0.01

// shorten makes the later trials of a plan quicker.
func (w *wholeSearch) shorten(ctx context.Context) error {
	if err := w.cut(ctx); err != nil {
		return err
	}
	return w.prune(ctx)
}

// cut makes the tail as long as it can be at little cost, by moving the late
// phases that need the whole target forward to an earlier one.
func (w *wholeSearch) cut(ctx context.Context) error {
	var plans []plan
	sequence := w.plan.head
	for i := range len(sequence) + 1 {
		if i > 0 && !w.edits.wholeOnly[sequence[i-1]] || i < len(sequence) && w.edits.wholeOnly[sequence[i]] {
			continue
		}
		p := plan{head: slices.Clone(sequence[:i]), params: w.plan.params}
		for _, phase := range sequence[i:] {
			if w.edits.wholeOnly[phase] {
				p.head = append(p.head, phase)
			} else {
				p.tail = append(p.tail, phase)
			}
		}
		plans = append(plans, p)
	}
	plans, err := w.evaluate(ctx, plans)
	if err != nil {
		return err
	}
	// The last plan is the sequence as it was, so there is always one.
	limit := w.plan.cost + cutSlack*math.Abs(w.plan.cost)
	w.plan = plans[max(0, slices.IndexFunc(plans, func(p plan) bool { return p.cost <= limit }))]
	return nil
}

// prune tries the plan without each of its phases, from the last to the first.
// Most can go, and every later trial is the quicker for it.
func (w *wholeSearch) prune(ctx context.Context) error {
	batch := 0
	for end := w.plan.length(); end > 0; end = min(end-batch, w.plan.length()) {
		batch = w.run.batch()
		var plans []plan
		for i := end - 1; i >= max(0, end-batch); i-- {
			plans = append(plans, w.plan.without(i))
		}
		plans, err := w.evaluate(ctx, plans)
		if err != nil {
			return err
		}
		limit, together := w.plan.cost, w.plan
		for i, p := range plans {
			if p.cost <= limit {
				together = together.without(end - 1 - i)
			}
		}
		if together.length() < w.plan.length()-1 {
			all, err := w.evaluate(ctx, []plan{together})
			if err != nil {
				return err
			}
			plans = append(all, plans...)
		}
		best := slices.MinFunc(plans, func(a, b plan) int { return cmp.Compare(a.cost, b.cost) })
		if best.cost <= limit {
			w.plan = best
		}
	}
	return nil
}
