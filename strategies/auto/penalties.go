package auto

import (
	"math"

	"github.com/attune/attune/core"
)

// A part that breaks a guard first adds firstPenalty times the cost of the mean part. That
// grows by penaltyGrowth whenever its own search fails to repair it.
const (
	firstPenalty  = 0.1
	penaltyGrowth = 25
	// mostFailures keeps the penalty finite.
	mostFailures = 8
)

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
	meanPart := math.Abs(*t.Unguarded) / float64(len(t.Parts))
	for _, name := range faultyParts(t) {
		cost += meanPart * firstPenalty * math.Pow(penaltyGrowth, float64(min(p[name], mostFailures)))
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
