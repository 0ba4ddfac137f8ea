package auto

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/attune/attune/core"
)

// A decisionSearch tries each of the space's decisions. One trial holds many that have no part in
// common, and each is credited with the change in its own parts.
//
// A part's own sequence suits only the code that it was found on, and would speak against any decision.
// So the parts are compared under one general sequence, with the decision and without it.
type decisionSearch struct {
	run     *pacedRun
	general []string
	// isOpen says which parts may change.
	isOpen func(part string) bool
	// leastGain is what a decision must gain more than.
	leastGain float64
	// queue holds those that are still to be tried in this pass.
	queue []revision
	// isSettled holds the keys of those that have been chosen, whether or not the plan has kept them.
	isSettled map[string]bool
	// isStale says that some have been chosen since this pass began, so that others may fare differently.
	isStale bool
}

func newDecisionSearch(run *pacedRun, tails [][]string) *decisionSearch {
	d := &decisionSearch{run: run, isSettled: map[string]bool{}, isStale: true, isOpen: func(string) bool { return true }}
	for _, tail := range tails {
		if len(tail) > len(d.general) {
			d.general = tail // The longest leaves least undone.
		}
	}
	return d
}

// Decisions about one part can be chosen only one at a time, and each may make the next pay. So while they gain they get
// more trials, unless there are so many parts that some always would.
const mostPartsForChains = 128

// A verdict is a decision that gained in its trial.
type verdict struct {
	revision
	gain float64
}

// search makes about so many trials, or ends with its pass. It returns the plan with the decisions that it has chosen.
func (d *decisionSearch) search(ctx context.Context, p plan, trials int) (_ plan, changed bool, err error) {
	if len(d.queue) == 0 && d.isStale {
		d.queue = d.open(p)
		d.isStale = false
	}
	return d.searchQueue(ctx, p, trials)
}

// searchFor tries only the decisions about some parts that break a guard, and chooses only those that repair one.
func (d *decisionSearch) searchFor(ctx context.Context, p plan, faulty []string) (_ plan, changed bool, err error) {
	const trials = 8
	urgent := *d
	urgent.queue, _ = partition(d.open(p), faulty)
	urgent.leastGain = math.MaxFloat64
	return urgent.searchQueue(ctx, p, trials)
}

// open returns a revision for each decision: one that takes it, or that takes it back.
func (d *decisionSearch) open(p plan) (revisions []revision) {
	if p.fixed == nil || p.parts == nil {
		return nil
	}
	for _, decision := range d.run.Space().Decisions {
		r := revision{take: []string{decision.Phase}, parts: decision.Parts}
		if slices.Contains(p.fixed, decision.Phase) {
			r.take, r.takeBack = nil, r.take
		}
		if !d.isSettled[r.key()] && slices.ContainsFunc(r.parts, d.isOpen) {
			revisions = append(revisions, r)
		}
	}
	return revisions
}

// queueExchange is for a decision that breaks a guard. Those that were taken before it for the same
// parts may have used up what the guard allows, and so it is tried in their place.
func (d *decisionSearch) queueExchange(p plan, r revision) {
	if r.takeBack != nil {
		return
	}
	exchange := r
	for _, rival := range d.run.Space().Decisions {
		if slices.Contains(p.fixed, rival.Phase) && r.touches(rival.Parts) {
			exchange.takeBack = append(exchange.takeBack, rival.Phase)
			exchange.parts = slices.Compact(slices.Sorted(slices.Values(slices.Concat(exchange.parts, rival.Parts))))
		}
	}
	if exchange.takeBack != nil && !d.isSettled[exchange.key()] {
		d.queue = append(d.queue, exchange)
	}
}

func (d *decisionSearch) searchQueue(ctx context.Context, p plan, trials int) (_ plan, changed bool, err error) {
	if p.fixed == nil {
		return p, false, nil // The search has left the portfolio since the queue was filled.
	}
	for trials > 0 && len(d.queue) > 0 {
		// A set of decisions takes two trials.
		sets := max(2, min(trials, d.run.batch())/2)
		trials -= 2 * sets
		verdicts, err := d.trySets(ctx, p, sets)
		if err != nil {
			return p, false, err
		}
		chosen, err := d.choose(ctx, p, verdicts)
		if err != nil {
			return p, false, err
		}
		if chosen != nil && len(p.parts) <= mostPartsForChains {
			trials += 4 * sets
		}
		for _, decision := range chosen {
			d.isSettled[decision.key()] = true
			d.isStale = true
			changed = true
		}
		p = p.giving(chosen, d.general).revised(chosen)
	}
	return p, changed, nil
}

// compare returns two trials for each set: one without its decisions, then one with them.
func (d *decisionSearch) compare(ctx context.Context, p plan, sets ...[]revision) ([]core.Trial, error) {
	var points []core.Point
	for _, set := range sets {
		without := p.giving(set, d.general)
		points = append(points, without.point(), without.revised(set).point())
	}
	return d.run.Evaluate(ctx, points...)
}

// trySets returns the verdicts of up to so many sets from the queue, the largest gain first.
func (d *decisionSearch) trySets(ctx context.Context, p plan, count int) (verdicts []verdict, err error) {
	var sets [][]revision
	for len(sets) < count && len(d.queue) > 0 {
		var set []revision
		set, d.queue = takeDisjoint(d.queue)
		sets = append(sets, set)
	}
	trials, err := d.compare(ctx, p, sets...)
	if err != nil {
		return nil, err
	}
	for i, set := range sets {
		before, after := costsByPart(trials[2*i]), costsByPart(trials[2*i+1])
		for _, decision := range set {
			switch gain := gainIn(decision.parts, before, after); {
			case math.IsInf(gain, -1):
				d.queueExchange(p, decision)
			case gain > d.leastGain && len(after) > 0:
				verdicts = append(verdicts, verdict{decision, gain})
			}
		}
	}
	slices.SortStableFunc(verdicts, func(a, b verdict) int { return cmp.Compare(b.gain, a.gain) })
	return verdicts, nil
}

// choose returns as many of the verdicts as keep the guards together. One that shares a part with
// a better one is tried again later.
func (d *decisionSearch) choose(ctx context.Context, p plan, verdicts []verdict) ([]revision, error) {
	var gainers []revision
	for _, v := range verdicts {
		gainers = append(gainers, v.revision)
	}
	set, others := takeDisjoint(gainers)
	d.queue = append(others, d.queue...)
	for len(set) > 0 {
		trials, err := d.compare(ctx, p, set)
		if err != nil {
			return nil, err
		}
		without, with := trials[0], trials[1]
		wasFaulty := faultyParts(without)
		newlyFaulty := slices.DeleteFunc(faultyParts(with), func(name string) bool { return slices.Contains(wasFaulty, name) })
		guilty, innocent := partition(set, newlyFaulty)
		switch {
		case len(guilty) > 0:
			for _, decision := range guilty {
				d.queueExchange(p, decision)
			}
			set = innocent
		case with.Failure == nil || with.Unguarded != nil:
			return set, nil // Other sequences may mend what is broken.
		default:
			set = set[:len(set)/2]
		}
	}
	return nil, nil
}

func costsByPart(t core.Trial) map[string]float64 {
	costs := map[string]float64{}
	for _, part := range t.Parts {
		costs[part.Name] = part.Cost
	}
	return costs
}

// gainIn counts nothing for a part that does not exist. One that breaks a guard has no cost to
// compare. To repair it is the greatest gain, and to break it the greatest loss.
func gainIn(parts []string, before, after map[string]float64) (gain float64) {
	isRepaired := false
	for _, name := range parts {
		switch {
		case math.IsInf(after[name], 1):
			return math.Inf(-1)
		case math.IsInf(before[name], 1):
			isRepaired = true
		default:
			gain += before[name] - after[name]
		}
	}
	if isRepaired {
		return math.Inf(1)
	}
	return gain
}
