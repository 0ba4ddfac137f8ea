package core

import (
	"errors"
	"slices"
)

// Watching cannot see all that a trial depends on, such as the clock or a device. The last
// safeguard is the winner, which is always measured again: if it was replayed and now gives
// another result, no trial of its generation can be trusted.

// errStale ends a search whose replayed winner gave another result.
var errStale = errors.New(provedStale)

// noteReplay remembers a trial that this run did not measure, if an earlier run may have.
func (s *search) noteReplay(j *job) {
	if j.tier == tierMeasured || s.generation.of(s.site.Target) == "" || !s.generation.joined {
		return
	}
	if s.replayed == nil {
		s.replayed = map[Hash]bool{}
	}
	s.replayed[j.Point.Hash()] = true
}

// contradictsTrial reports whether a finalist failed in a step that its trial had passed. Other
// failures come of the checks that only finalists get, or of a busy machine.
func contradictsTrial(failure *Failure) bool {
	return slices.Contains([]Cause{CauseBuild, CauseRun, CauseUnstable, CauseRequirement, CauseLimit}, failure.Cause)
}
