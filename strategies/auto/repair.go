package auto

import (
	"context"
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
	w.sweepFirst(faulty)
	w.sweepBack()
	trials := len(w.pending)
	if len(r.parts.names) <= manyParts {
		trials += repairRound
	}
	trials = max(1, trials)
	return w.search(ctx, trials, trials)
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
