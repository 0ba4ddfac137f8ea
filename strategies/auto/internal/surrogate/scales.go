package surrogate

// This file finds candidates where some parameters are real, and so have no neighbours to list.

import (
	"math"
	"slices"

	"github.com/attune/attune/core"
)

const (
	// A nudge moves numbers by a deviation between these shares of their scales.
	smallestNudge, largestNudge = 0.002, 0.4
	// Each leader gets leaderNudges of them, and each of the climbs from the best candidate gets climbNudges.
	leaderNudges, climbNudges, nudgedClimbs = 12, 24, 6
)

// hasScale reports whether a parameter has so many numbers that only its scale tells them apart.
func hasScale(p core.Param) bool { return p.Ordered() && (p.Log || p.Len() > everyValue) }

// addNudged adds so many points near to one.
func (p *pool) addNudged(at []int, count int) {
	for range count {
		p.add(p.nudged(at))
	}
}

// nudged moves some of the active parameters. One that becomes active takes the value that it has
// in a good trial or, as often, a random one.
func (s *search) nudged(from []int) []int {
	rng, params := s.run.Rand(), s.run.Space().Params
	var active []int
	for k := range params {
		if s.grid.Active(from, k) && params[k].Len() > 1 {
			active = append(active, k)
		}
	}
	rng.Shuffle(len(active), func(i, j int) { active[i], active[j] = active[j], active[i] })
	count := int(math.Exp(rng.Float64() * math.Log(float64(len(active)+1))))
	deviation := smallestNudge * math.Pow(largestNudge/smallestNudge, math.Sqrt(rng.Float64()))

	at := slices.Clone(from)
	for i, k := range active[:min(count, len(active))] {
		switch {
		case hasScale(params[k]):
			at[k] = params[k].IndexAt(params[k].Place(at[k]) + deviation*rng.NormFloat64())
		case i == 0 || rng.IntN(len(active)) == 0:
			steps := s.grid.Steps(k, at[k])
			at[k] = steps[rng.IntN(len(steps))]
		}
	}
	for k := range params {
		if !s.grid.Active(from, k) {
			at[k] = s.valueToWakeWith(k)
		}
	}
	return s.grid.Nearest(at)
}

func (s *search) valueToWakeWith(k int) int {
	rng := s.run.Rand()
	if _, known := s.bestValues[k]; !known {
		s.bestValues[k] = -1
		if i := slices.IndexFunc(s.sorted, func(x sample) bool { return s.grid.Active(x.at, k) }); i >= 0 {
			s.bestValues[k] = s.sorted[i].at[k]
		}
	}
	if s.bestValues[k] < 0 || rng.IntN(2) == 0 {
		return s.run.Space().Params[k].IndexAt(rng.Float64())
	}
	return s.bestValues[k]
}
