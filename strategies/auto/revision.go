package auto

import (
	"fmt"
	"slices"
)

// A revision changes the decisions of a plan.
type revision struct {
	// take and takeBack hold the phases of decisions.
	take, takeBack []string
	// parts names those that it may change.
	parts []string
}

func (r revision) key() string { return fmt.Sprint(r.take, r.takeBack) }

func (r revision) touches(parts []string) bool {
	return slices.ContainsFunc(r.parts, func(name string) bool { return slices.Contains(parts, name) })
}

// partition sets apart the revisions that touch any of some parts.
func partition(revisions []revision, parts []string) (touching, others []revision) {
	for _, r := range revisions {
		if r.touches(parts) {
			touching = append(touching, r)
		} else {
			others = append(others, r)
		}
	}
	return touching, others
}

// takeDisjoint takes each revision that shares no part with one that it has taken.
func takeDisjoint(revisions []revision) (taken, left []revision) {
	isUsed := map[string]bool{}
	for _, r := range revisions {
		if slices.ContainsFunc(r.parts, func(name string) bool { return isUsed[name] }) {
			left = append(left, r)
			continue
		}
		taken = append(taken, r)
		for _, name := range r.parts {
			isUsed[name] = true
		}
	}
	return taken, left
}
