package main

// This file reports the targets that got no trial.

import (
	"fmt"
	"slices"
	"time"

	"github.com/attune/attune/core"
)

// firstTurn is the number of trials that a target gets before the others have more.
const firstTurn = 10

// unsearched reports whether the run ended before a target's first trial did.
func unsearched(t core.TargetResult) bool {
	hasWinner := t.Best != nil && t.Best.Point != nil
	return t.Trials == 0 && !t.HeldOut && !hasWinner
}

// timeForFirstTurn estimates what one more target would need, from the pace of the whole
// run. If no trial ended, a trial takes at least as long as the run did.
func (r report) timeForFirstTurn() time.Duration {
	trials := 0
	for _, t := range r.Targets {
		trials += t.Trials
	}
	return roundUp(firstTurn * r.took / time.Duration(max(1, trials)))
}

func roundUp(d time.Duration) time.Duration { return d.Truncate(time.Second) + time.Second }

func (r report) explainUnsearched(t core.TargetResult) string {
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
	return fmt.Sprintf(layout, why, r.timeForFirstTurn(), firstTurn)
}

// adviseOnUnsearched returns a line that says how to reach every target, or nothing.
func (r report) adviseOnUnsearched() string {
	missed := slices.DeleteFunc(slices.Clone(r.Targets), func(t core.TargetResult) bool { return !unsearched(t) })
	if len(missed) == 0 {
		return ""
	}
	text := fmt.Sprintf("\nNot searched: %d of %d targets.", len(missed), len(r.Targets))
	switch missed[0].Stop {
	case core.StopTime:
		needed := roundUp(r.took) + time.Duration(len(missed))*r.timeForFirstTurn()
		text += fmt.Sprintf(" To reach them all, give about --time %v.", needed)
	case core.StopBudget:
		text += fmt.Sprintf(" To reach them all, give --total-budget %d or more.", firstTurn*len(r.Targets))
	case core.StopInterrupted:
		text += " The same command carries on."
	}
	return text + "\n"
}
