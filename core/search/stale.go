package search

import (
	"errors"

	"github.com/attune/attune/core/eval"
)

// Watching cannot see all that a trial depends on, such as the clock or a device. The last
// safeguard is the winner, which is always measured again: if it was replayed and now gives
// another result, none of the trials that were stored with it can be trusted.

// errStale ends a search whose replayed winner gave another result.
var errStale = errors.New("a stored winner gave another result when it ran again")

// contradictsTrial reports whether a finalist failed in a step that its trial had passed. Other
// failures come of the checks that only finalists get, or of a busy machine.
func contradictsTrial(failure *eval.Failure) bool {
	switch failure.Cause {
	case eval.CauseBuild, eval.CauseRun, eval.CauseUnstable, eval.CauseRequirement, eval.CauseLimit:
		return true
	}
	return false
}
