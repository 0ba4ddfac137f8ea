package solver

import (
	"slices"
)

// Connected divides 0 to n-1 into the sets that the links join. The sets, and
// their members, are in order.
func Connected(n int, links [][]int) (sets [][]int) {
	leader := make([]int, n)
	for i := range leader {
		leader[i] = i
	}
	find := func(i int) int {
		for leader[i] != i {
			i = leader[i]
		}
		return i
	}
	for _, link := range links {
		for _, member := range link {
			a, b := find(link[0]), find(member)
			leader[max(a, b)] = min(a, b)
		}
	}
	sets = make([][]int, n)
	for i := range leader {
		sets[find(i)] = append(sets[find(i)], i)
	}
	return slices.DeleteFunc(sets, func(set []int) bool { return set == nil })
}
