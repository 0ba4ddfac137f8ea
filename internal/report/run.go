package report

import (
	"io"
	"math"
	"slices"
	"time"

	"github.com/attune/attune/core"
	"github.com/attune/attune/core/cache"
)

// The front of a timed run is over these two metrics.
const (
	sizeMetric = "size"
	timeMetric = "seconds"
)

// FrontMetrics are those that a run must be given for its front to be reported.
var FrontMetrics = [2]string{sizeMetric, timeMetric}

// A Run is the result of one, with what a reader needs to know beside it.
type Run struct {
	*core.Result
	Objective       core.Objective
	Tools, Strategy string
	Seed            int64
	// Took is the whole command's time, and Preparation the part of it before the search.
	Took, Preparation time.Duration
}

// Write writes the summary for people, or the JSON document.
func (r Run) Write(out io.Writer, asJSON bool) error {
	if asJSON {
		return r.writeJSON(out)
	}
	return r.writeSummary(out)
}

// isOptimal reports whether no point can be better: all were seen, and none was timed.
func isOptimal(t core.TargetResult) bool {
	return t.Stop == core.StopExhausted && t.Best != nil && t.Best.Interval == nil && t.Race == nil && !t.Unsteady
}

func hasWinner(t core.TargetResult) bool { return t.Best != nil && t.Best.Point != nil }

// summable leaves out the targets whose objective reads other metrics than the rest do.
func summable(targets []core.TargetResult) []core.TargetResult {
	alike := slices.DeleteFunc(slices.Clone(targets), func(t core.TargetResult) bool { return t.StandIns != nil })
	if len(alike) == 0 {
		return targets
	}
	return alike
}

// totals are NaN if a target lacks its part of them.
func totals(targets []core.TargetResult) (baseline, best float64) {
	for _, t := range summable(targets) {
		baseline += objectiveOf(t.Baseline)
		best += objectiveOf(t.Best)
	}
	return baseline, best
}

func objectiveOf(score *core.Score) float64 {
	if score == nil {
		return math.NaN()
	}
	return score.Objective
}

// percentSaved is the share of proposals that were not measured.
func percentSaved(c cache.Counts) int { return 100 * (c.Proposed - c.Measured) / max(1, c.Proposed) }
