package search

import (
	"slices"
	"sync"

	"github.com/attune/attune/core/space"
	"github.com/attune/attune/core/stats"
	"github.com/attune/attune/core/timing"
)

// An offer is a point that a joint strategy has given to [Run.Share].
type offer struct {
	group   string
	targets []string
	point   space.Point
	// costs holds what it came to on each target that has judged it: relative to the baseline's,
	// and by round of a race. They are nil after a failure.
	costs map[*targetState][]float64
}

func (o *offer) covers(t *targetState) bool {
	if slices.Contains(o.targets, t.Name) {
		return true
	}
	return t.HeldOut && (o.group == "" || o.group == t.Group)
}

// An offerList holds the last offer for each group, and then the one for all targets.
type offerList struct {
	mu     sync.Mutex
	offers []*offer
}

// add is a [ShareFunc].
func (l *offerList) add(group string, targets []string, p space.Point) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	added := &offer{group: group, targets: targets, point: p.Clone(), costs: map[*targetState][]float64{}}
	earlier := slices.IndexFunc(l.offers, func(o *offer) bool { return o.group == group })
	last := len(l.offers) - 1
	switch {
	case earlier >= 0:
		l.offers[earlier] = added
	case last >= 0 && l.offers[last].group == "":
		l.offers = slices.Insert(l.offers, last, added)
	default:
		l.offers = append(l.offers, added)
	}
	return nil
}

// covering returns the offers that a target is to judge.
func (l *offerList) covering(t *targetState) []*offer {
	l.mu.Lock()
	defer l.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(l.offers), func(o *offer) bool { return !o.covers(t) })
}

func (l *offerList) setCosts(o *offer, t *targetState, costs []float64) {
	l.mu.Lock()
	defer l.mu.Unlock()
	o.costs[t] = costs
}

// results is for when every target has judged its offers.
func (l *offerList) results(targets []*targetState) []Shared {
	var results []Shared
	for _, o := range l.offers {
		shared := Shared{Group: o.group, Point: o.point, Tuned: o.mean(targets, false), HeldOut: o.mean(targets, true)}
		results = append(results, shared)
	}
	return results
}

// mean returns the offer's result on the targets that are held out, or on the others. It is nil
// if there are none. A timed mean gets an interval from the means of the rounds.
func (o *offer) mean(targets []*targetState, heldOut bool) *Relative {
	objective := targets[0].scorer.Objective
	result := &Relative{Targets: map[string]float64{}}
	var costsByTarget [][]float64
	rounds := timing.MaxRounds
	for _, t := range targets {
		costs, judged := o.costs[t]
		if !judged || t.HeldOut != heldOut {
			continue
		}
		if costs == nil {
			result.Failed = append(result.Failed, t.Name)
			if t.baseline == nil {
				continue
			}
			costs = slices.Repeat([]float64{relativeCost(t.baselineCost, t.baselineCost)}, timing.MaxRounds)
		}
		result.Targets[t.Name] = objective.Value(stats.Median(costs))
		costsByTarget = append(costsByTarget, costs)
		rounds = min(rounds, len(costs))
	}
	if costsByTarget == nil {
		return nil
	}
	means := make([]float64, rounds)
	for _, costs := range costsByTarget {
		for round := range means {
			means[round] += costs[round] / float64(len(costsByTarget))
		}
	}
	result.Objective = objective.Value(stats.Median(means))
	if targets[0].isTimed() {
		result.Interval = medianInterval(objective, means)
	}
	return result
}
