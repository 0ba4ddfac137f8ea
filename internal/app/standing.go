package app

import (
	"slices"

	"github.com/attune/attune/internal/winners"
)

// A standing is what an update has found out about one target.
type standing struct {
	// old is its winner in the file, or nil for a new target. current is that with the entries that it is built with now.
	old, current *winners.Winner
	state        state
	// changed names the functions to search, of a winner that is in use.
	changed []string
}

type state int

const (
	// settled is a winner that is in use, and needs no search.
	settled state = iota
	// edited is one that is in use, and does.
	edited
	// unused is a target that has no winner yet, or one whose entries only a search can bring up to date.
	unused
	// gone is a winner whose sources are not built any more.
	gone
)

func (s standing) isInUse() bool { return s.state == settled || s.state == edited }

func (s standing) isGone() bool { return s.state == gone }

// standingsOf returns them by target.
func standingsOf(file *winners.File, statuses []winners.Status) map[string]standing {
	byTarget := map[string][]winners.Status{}
	all := map[string]standing{}
	for _, s := range statuses {
		byTarget[s.Target] = append(byTarget[s.Target], s)
		all[s.Target] = standing{state: unused, current: &winners.Winner{Target: s.Target, Baseline: true, Size: s.Untuned}}
	}
	isAnyInUse := slices.ContainsFunc(statuses, func(s winners.Status) bool { return s.Applying > 0 || s.IsRechecked })
	hasRefusal := slices.ContainsFunc(statuses, isRefused)
	for i, w := range file.Winners {
		s := standingOf(&file.Winners[i], byTarget[w.Target])
		switch {
		case s.state != settled:
		case w.Baseline && hasRefusal && !isAnyInUse:
			s.state = unused // It has no stamps, but is for another compiler or other flags, as the rest are.
		case file.Problem == nil:
			s.state = edited // It needs the entries of format 2.
		}
		all[w.Target] = s
	}
	return all
}

func isRefused(s winners.Status) bool { return s.Refusal != "" && s.Refusal != notBuilt }

// standingOf takes the statuses of a winner's sources.
func standingOf(w *winners.Winner, statuses []winners.Status) standing {
	result := standing{old: w, current: w}
	isBuilt := func(s winners.Status) bool { return s.Refusal != notBuilt }
	if !w.Baseline && !slices.ContainsFunc(statuses, isBuilt) {
		result.state = gone
		return result
	}
	for _, s := range statuses {
		result.changed = slices.Concat(result.changed, s.Changed, s.New, s.Unsearched)
		switch {
		case s.Untuned > 0:
			result.current = &winners.Winner{Target: w.Target, Baseline: true, Size: s.Untuned}
			result.state = unused
		case s.Refusal != "", s.IsRechecked && s.Refreshed == nil:
			result.state = unused
		case result.changed != nil:
			result.state = max(result.state, edited)
		}
		if s.Refreshed != nil {
			result.current = s.Refreshed
			result.current.Params = w.Params // On their way here, its integers have become floats.
		}
	}
	return result
}
