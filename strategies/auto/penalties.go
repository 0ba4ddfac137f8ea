package auto

import (
	"math"

	"github.com/attune/attune/core"
)

// A part that breaks a guard adds this share of the mean part's cost, in the hope that a sequence of its own
// repairs it. Each time that its search has failed to, it adds this share of the whole cost too.
const penaltyShare = 0.1

// penalties counts those failures, by part. It is nil if parts get no search of their own.
type penalties map[string]int

func (p penalties) raise(parts []string) {
	for _, name := range parts {
		p[name]++
	}
}

// cost returns a trial's own, unless the trial broke a guard in a way that parts may repair.
func (p penalties) cost(t core.Trial) float64 {
	if p == nil || t.Unguarded == nil {
		return t.Cost
	}
	cost := *t.Unguarded
	whole := math.Abs(*t.Unguarded)
	for _, name := range faultyParts(t) {
		cost += penaltyShare * (whole/float64(len(t.Parts)) + whole*float64(p[name]))
	}
	return cost
}

// faultyParts names the parts that made a trial break a guard.
func faultyParts(t core.Trial) (names []string) {
	for _, part := range t.Parts {
		if t.Unguarded != nil && math.IsInf(part.Cost, 1) {
			names = append(names, part.Name)
		}
	}
	return names
}
