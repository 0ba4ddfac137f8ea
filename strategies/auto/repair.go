package auto

import (
	"context"
	"maps"
	"slices"

	"github.com/attune/attune/core"
)

const (
	// The parts get this many trials to stop breaking a guard.
	repairRound = 24
	// With many parts, a trial that changes only the faulty ones is quick, and they get this many.
	quickRepairRound = 60
	// The search holds on to a plan that breaks a guard for this many repairs, however the starts compare.
	patientRepairs = 3
	// fewFaults is the most faulty parts for which one parameter is tried first.
	fewFaults = 3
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
	decided, changed, err := r.decisions.searchFor(ctx, w.plan, faulty)
	if err != nil || changed {
		w.plan = decided
		return err
	}
	if changed, err := r.changeParametersFor(ctx, faulty); err != nil || changed {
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

// changeParametersFor gives parameters the values that they have in a start, if that mends a faulty part. A large
// change breaks other parts, so with few faults it first tries one parameter at a time, and with many all at once.
func (r *roundSearch) changeParametersFor(ctx context.Context, faulty []string) (changed bool, err error) {
	space := r.whole.run.Space()
	var single, all []move
	for _, start := range space.Starts {
		all = append(all, move{params: start.Params})
		for _, param := range space.Params {
			single = append(single, move{params: map[string]core.Value{param.Name: start.Params[param.Name]}})
		}
	}
	first, second := single, all
	if len(faulty) > fewFaults {
		first, second = all, single
	}
	if changed, err := r.takeBestMending(ctx, first, faulty); err != nil || changed {
		return changed, err
	}
	return r.takeBestMending(ctx, second, faulty)
}

// takeBestMending makes the best of the moves that mend one of the faulty parts, unless it loses.
func (r *roundSearch) takeBestMending(ctx context.Context, moves []move, faulty []string) (changed bool, err error) {
	w := r.whole
	var plans []plan
	var points []core.Point
	for _, m := range moves {
		p := w.completed(m.apply(w.plan))
		isAlike := func(other plan) bool { return maps.Equal(other.params, p.params) }
		if !isAlike(w.plan) && !slices.ContainsFunc(plans, isAlike) {
			plans = append(plans, p)
			points = append(points, p.point())
		}
	}
	if plans == nil {
		return false, nil
	}
	trials, err := w.run.Evaluate(ctx, points...)
	for i, t := range trials {
		stillFaulty := faultyParts(t)
		isMended := func(name string) bool { return !slices.Contains(stillFaulty, name) }
		p := plans[i].scored(t, w.penalties)
		if p.cost < w.plan.cost && slices.ContainsFunc(faulty, isMended) {
			w.plan = p
			changed = true
		}
	}
	return changed, err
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
