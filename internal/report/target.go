package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/attune/attune/core"
	"github.com/attune/attune/core/search"
	"github.com/attune/attune/internal/report/cell"
)

// The summary has room for so many parts' sequences, and so many lines of a failure's output.
const (
	shownParts       = 3
	shownOutputLines = 3
)

// describeTarget gives one target's paragraph of the summary.
func (r Run) describeTarget(t core.TargetResult) string {
	lines := append([]string{t.Name}, r.describeResult(t)...)
	for _, group := range t.Failures {
		if group.Cause == core.CauseMiscompile {
			continue // The summary ends with those.
		}
		heading := "  1 failed like this:"
		if group.Count > 1 {
			heading = fmt.Sprintf("  %d failed, for example like this:", group.Count)
		}
		lines = append(lines, heading)
		lines = append(lines, Indent("  ", describeFailure(group.Examples[0].Failure, shownOutputLines)))
	}
	return strings.Join(lines, "\n")
}

// describeResult gives the lines on a target's winner, each of which is indented.
func (r Run) describeResult(t core.TargetResult) []string {
	lines := r.describeWinner(t)
	if replaced := sortedKeys(t.StandIns); len(replaced) > 0 {
		const format = "  it never runs, so its objective reads %s for %s"
		lines = append(lines, fmt.Sprintf(format, t.StandIns[replaced[0]], strings.Join(replaced, " and ")))
	}
	if t.Instances != nil {
		lines = append(lines, describeInstances(t)...)
	}
	if isOptimal(t) {
		lines = append(lines, "  that is optimal: the search has seen all that the space holds")
	}
	if t.Best != nil && t.Baseline != nil && len(t.Best.Metrics) > 1 && !isUnsearched(t) && t.Pareto == nil {
		lines = append(lines, describeMetrics(t))
	}
	if t.Race != nil && t.Baseline != nil {
		lines = append(lines, r.describeRace(t.Race, t.Baseline.Objective))
	} else if t.Best != nil && t.Best.Interval != nil {
		median := cell.Number(t.Best.Objective) + describeInterval(*t.Best.Interval, cell.Number)
		lines = append(lines, "  the median of fresh runs: "+median)
	}
	if len(t.Front) > 1 {
		lines = append(lines, describeFront(t.Front))
	}
	return lines
}

func (r Run) describeWinner(t core.TargetResult) []string {
	switch {
	case isUnsearched(t):
		return []string{"  " + r.explainUnsearched(t)}
	case t.Pareto != nil:
		return r.describePareto(t)
	case t.Best == nil && t.Baseline != nil:
		return []string{"  there is no winner; the baseline, which an export would hold, does not meet the requirement"}
	case t.Best == nil:
		return []string{"  there is no winner"}
	case t.Best.Point == nil && t.HeldOut && r.Shared == nil:
		return []string{"  it is held out, and only mlga finds points for such a target"}
	case t.Best.Point == nil:
		return []string{"  nothing beat the baseline"}
	}
	return describePoint(*t.Best.Point, t.Start)
}

// abridge shortens a sequence that has hundreds of decisions to its last phases.
func abridge(sequence []string) []string {
	const longest, shown = 128, 12
	if len(sequence) <= longest {
		return sequence
	}
	hidden := len(sequence) - shown
	return append([]string{fmt.Sprintf("%d phases that only --json shows", hidden)}, sequence[hidden:]...)
}

// describePoint leaves out, beside a sequence, the parameters that are as at the start. Among many, it
// also leaves out those whose value is "default".
func describePoint(p, start core.Point) []string {
	const mostListed = 20
	var lines []string
	hasSequence := len(p.Sequence)+len(start.Sequence) > 0 || len(p.Params) == 0
	if hasSequence {
		lines = append(lines, wrapList("sequence", abridge(p.Sequence)))
	}
	parts := sortedKeys(p.Parts)
	slices.SortStableFunc(parts, func(a, b string) int { return cmp.Compare(len(p.Parts[b]), len(p.Parts[a])) })
	for _, name := range parts[:min(len(parts), shownParts)] {
		label := "on " + name
		if hasSequence {
			label = "then " + label
		}
		lines = append(lines, wrapList(label, p.Parts[name]))
	}
	if len(parts) > shownParts {
		lines = append(lines, fmt.Sprintf("  and sequences for %d more (--json has them all)", len(parts)-shownParts))
	}
	var changed []string
	for _, name := range sortedKeys(p.Params) {
		isUnset := p.Params[name].Name == "default" && len(p.Params) > mostListed
		if !isUnset && (!hasSequence || p.Params[name] != start.Params[name]) {
			changed = append(changed, name+"="+p.Params[name].String())
		}
	}
	if changed != nil {
		lines = append(lines, wrapList("parameters", changed))
	}
	return lines
}

// describeMetrics puts each metric of a winner beside the baseline's.
func describeMetrics(t core.TargetResult) string {
	var metrics []string
	for _, name := range sortedKeys(t.Best.Metrics) {
		text := name + " " + cell.Number(t.Best.Metrics[name])
		if baseline, ok := t.Baseline.Metrics[name]; ok && t.Best.Point != nil {
			text += " (baseline " + cell.Number(baseline) + ")"
		}
		metrics = append(metrics, text)
	}
	return wrapList("metrics", metrics)
}

func (r Run) describeRace(race *search.Race, baseline float64) string {
	percent := func(gain float64) string {
		// In a round in which the baseline was slow, the gain in time may be more than its median.
		if r.Objective.Expression == timeMetric && !r.Objective.Maximize {
			gain = min(gain, baseline)
		}
		return cell.Change(baseline, baseline+gain)
	}
	gain := percent(race.Gain) + describeInterval(race.Interval, percent)
	return fmt.Sprintf("  the best finalist's gain in a fresh race of %d rounds with the baseline: %s", race.Rounds, gain)
}

func describeInterval(interval search.Interval, format func(float64) string) string {
	return fmt.Sprintf(" (95%% interval: %s to %s)", format(interval[0]), format(interval[1]))
}

func describeFront(front []search.Tradeoff) string {
	var items []string
	for _, t := range front {
		item := fmt.Sprintf("%s bytes in %.3g s", cell.Number(t.Metrics[sizeMetric]), t.Metrics[timeMetric])
		if t.Point == nil {
			item += " (baseline)"
		}
		items = append(items, item)
	}
	return wrapList("the front of size and time, as the search timed it", items)
}
