package auto

import (
	"cmp"
	"context"
	"maps"
	"slices"
)

const (
	// The parts get this many trials to stop breaking a guard.
	repairRound = 24
	// With many parts, a trial that changes only the faulty ones is quick, and they get this many.
	quickRepairRound = 60
	// The search holds on to a plan that breaks a guard for this many repairs, however the starts compare.
	patientRepairs = 3
)

// repair works on the parts that break a guard, until none does. Their own sequences have failed, so it turns
// to the decisions about them and to the parameters. At last it begins again from a start that is better.
func (r *roundSearch) repair(ctx context.Context) error {
	w := r.whole
	for repairs := 0; faultyParts(r.parts.together) != nil; repairs++ {
		faulty := faultyParts(r.parts.together)
		w.penalties.raise(faulty)
		w.plan = w.plan.scored(r.parts.together, w.penalties)
		if repairs >= patientRepairs {
			restarted, err := r.restartIfBetter(ctx)
			if err != nil {
				return err
			}
			if restarted {
				continue
			}
		}
		if err := r.changePlanFor(ctx, faulty); err != nil {
			return err
		}
		if err := r.repairParts(ctx); err != nil {
			return err
		}
	}
	r.passedOver = nil
	return nil
}

// repairParts lets the parts search under the plan until none breaks a guard, or for as long as a repair may take.
func (r *roundSearch) repairParts(ctx context.Context) error {
	if err := r.parts.repair(ctx, r.whole.plan); err != nil {
		return err
	}
	r.takeBests()
	return nil
}

// changePlanFor looks for a plan under which some faulty parts keep the guards.
func (r *roundSearch) changePlanFor(ctx context.Context, faulty []string) (err error) {
	w := r.whole
	if changed, err := r.chooseAgain(ctx); err != nil || changed {
		return err
	}
	decided, changed, err := r.decisions.searchFor(ctx, w.plan, faulty)
	if err != nil || changed {
		w.plan = decided
		return err
	}
	if changed, err := r.takeParametersBack(ctx); err != nil || changed {
		return err
	}
	w.sweepFirst(faulty)
	trials := len(w.pending)
	if len(r.parts.names) <= manyParts {
		trials += repairRound
	}
	trials = max(1, trials)
	return w.search(ctx, trials, trials)
}

// takeParametersBack gives some the values that they have in the start nearest to the baseline. It tries each
// alone, and then all that have helped. If none has, it tries them all at once.
func (r *roundSearch) takeParametersBack(ctx context.Context) (changed bool, err error) {
	w, space := r.whole, r.whole.run.Space()
	takingBack := func(names ...string) plan {
		p := w.plan
		p.params = maps.Clone(p.params)
		for _, name := range names {
			p.params[name] = space.Start.Params[name]
		}
		p.params = space.Complete(p.point(), w.plan.point()).Params
		return p
	}
	var differing, helpful []string
	var plans []plan
	for _, param := range space.Params {
		if space.Start.Params[param.Name] != w.plan.params[param.Name] {
			differing = append(differing, param.Name)
			plans = append(plans, takingBack(param.Name))
		}
	}
	if plans == nil {
		return false, nil
	}
	plans, err = w.evaluate(ctx, plans)
	if err != nil {
		return false, err
	}
	for i, p := range plans {
		if p.cost < w.plan.cost {
			helpful = append(helpful, differing[i])
		}
	}
	if helpful == nil {
		helpful = differing
	}
	together, err := w.evaluate(ctx, []plan{takingBack(helpful...)})
	if err != nil {
		return false, err
	}
	r.passedOver = append(plans, together...)
	return r.takeBestOf(r.passedOver), nil
}

// takeBestOf moves to one of some plans, if it has other parameters and costs less.
func (r *roundSearch) takeBestOf(plans []plan) (changed bool) {
	best := slices.MinFunc(plans, func(a, b plan) int { return cmp.Compare(a.cost, b.cost) })
	if best.cost >= r.whole.plan.cost || maps.Equal(best.params, r.whole.plan.params) {
		return false
	}
	r.whole.plan = best
	return true
}

// chooseAgain moves to a plan that was passed over, if that is now the best. The one that was chosen may have
// mended some parts, only to break another for good. The cache knows these plans.
func (r *roundSearch) chooseAgain(ctx context.Context) (changed bool, err error) {
	if r.passedOver == nil {
		return false, nil
	}
	plans, err := r.whole.evaluate(ctx, slices.Clone(r.passedOver))
	if err != nil {
		return false, err
	}
	return r.takeBestOf(plans), nil
}

func (r *roundSearch) restartIfBetter(ctx context.Context) (restarted bool, err error) {
	best, err := r.whole.bestStart(ctx)
	if err != nil || r.whole.penalties.cost(best) >= r.whole.plan.cost {
		return false, err
	}
	if _, err := r.whole.startFromBest(ctx); err != nil {
		return false, err
	}
	return true, r.startFromPlan(ctx)
}
