package lto

import (
	"math"
	"slices"

	"github.com/attune/attune/evaluators/llvm/internal/irtext"
)

// matchNames takes the functions of the untouched module and of the baseline's, in order, and returns
// the baseline's name for each untouched function that has another. The guards know functions by name,
// and the linker numbers them anew in each module.
//
// The functions of one file lie together in both. So among those of one name, the match is the one that
// is nearest to the neighbours whose names are unique.
func matchNames(untouched, baseline []string) map[string]string {
	places := map[string][]int{}
	for i, name := range untouched {
		places[irtext.WithoutNumber(name)] = append(places[irtext.WithoutNumber(name)], i)
	}
	neighbour := func(from, step int) (place int, found bool) {
		for i := from + step; i >= 0 && i < len(baseline); i += step {
			if known := places[baseline[i]]; len(known) == 1 {
				return known[0], true
			}
		}
		return 0, false
	}
	names := map[string]string{}
	var taken []int
	for i, name := range baseline {
		best, least := -1, math.MaxInt
		for _, place := range places[irtext.WithoutNumber(name)] {
			distance := 0
			for _, step := range []int{-1, 1} {
				if other, found := neighbour(i, step); found {
					distance += max(place-other, other-place)
				}
			}
			if distance < least && !slices.Contains(taken, place) {
				best, least = place, distance
			}
		}
		if best < 0 {
			continue
		}
		taken = append(taken, best)
		if untouched[best] != name {
			names[untouched[best]] = name
		}
	}
	return names
}
