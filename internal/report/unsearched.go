package report

// This file reports the targets that got no trial.

import (
	"fmt"
	"slices"
	"time"

	"github.com/attune/attune/core"
	"github.com/attune/attune/core/search"
)

// isUnsearched reports whether the run ended before a target's first trial did.
func isUnsearched(t core.TargetResult) bool {
	return t.Trials == 0 && !t.HeldOut && !hasWinner(t)
}

func (r Run) unsearched() []core.TargetResult {
	return slices.DeleteFunc(slices.Clone(r.Targets), func(t core.TargetResult) bool { return !isUnsearched(t) })
}

// timeForFirstTurn estimates what one more target would need, from the pace of the whole
// search. If no trial ended, a trial takes at least as long as the search did.
func (r Run) timeForFirstTurn() time.Duration {
	trials := 0
	for _, t := range r.Targets {
		trials += t.Trials
	}
	return roundUp(search.FirstTurn * (r.Took - r.Preparation) / time.Duration(max(1, trials)))
}

func roundUp(d time.Duration) time.Duration { return d.Truncate(time.Second) + time.Second }

func (r Run) explainUnsearched(t core.TargetResult) string {
	why := "the search ended"
	switch t.Stop {
	case core.StopTime:
		why = "the time ran out"
	case core.StopBudget:
		why = "the budget ran out"
	case core.StopInterrupted:
		why = "the run was interrupted"
	}
	const layout = "not searched: %s before its first trial. It would need about %v for its first %d"
	return fmt.Sprintf(layout, why, r.timeForFirstTurn(), search.FirstTurn)
}

// adviseOnUnsearched returns a line that says how to reach every target, or nothing.
func (r Run) adviseOnUnsearched() string {
	missed := r.unsearched()
	if len(missed) == 0 {
		return ""
	}
	text := fmt.Sprintf("\nNot searched: %d of %d targets.", len(missed), len(r.Targets))
	switch missed[0].Stop {
	case core.StopTime:
		needed := roundUp(r.Took) + time.Duration(len(missed))*r.timeForFirstTurn()
		text += fmt.Sprintf(" To reach them all, give about --time %v.", needed)
	case core.StopBudget:
		text += fmt.Sprintf(" To reach them all, give --total-budget %d or more.", search.FirstTurn*len(r.Targets))
	case core.StopInterrupted:
		text += " The same command carries on."
	}
	return text + "\n"
}
