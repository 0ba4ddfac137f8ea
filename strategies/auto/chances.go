package auto

import (
	"math"
	"slices"
)

const (
	// A candidate takes time for its part's cost, and for this share of the mean part's beside.
	fixedWork = 0.3
	// A part whose best has stood for this many candidates promises half as much.
	halfStale = 60
	// This share of the parts, those that promise most, change in every trial.
	alwaysShare = 0.3
)

// chances gives each part that of changing in a trial. A trial costs what it changes, so the chance follows what
// a part promises for its time: a small part promises little, and so does one that has long gained nothing.
func (s *partSearch) chances() []float64 {
	mean := 0.0
	for _, name := range s.names {
		if best := s.climbers[name].best; best.works() {
			mean += math.Abs(best.cost) / float64(len(s.names))
		}
	}
	chances := make([]float64, len(s.names))
	for i, name := range s.names {
		if c := s.climbers[name]; c.best.works() && !c.rests() && s.isOpen(name) {
			cost := math.Abs(c.best.cost)
			chances[i] = cost / (cost + fixedWork*mean) / (1 + float64(c.stale)/halfStale)
		}
	}
	promising := slices.DeleteFunc(slices.Sorted(slices.Values(chances)), func(chance float64) bool { return chance == 0 })
	// While some parts break a guard, no trial can win, and one that changes only those is much quicker.
	onlyRepairs := len(s.names) > manyParts && faultyParts(s.together) != nil
	for i, name := range s.names {
		switch c := s.climbers[name]; {
		case c.rests(), c.best.works() && !s.isOpen(name):
		case len(c.queue) > 0 || !c.best.works():
			chances[i] = 1
		case onlyRepairs:
			chances[i] = 0
		default:
			chances[i] /= promising[int((1-alwaysShare)*float64(len(promising)))]
		}
	}
	return chances
}
