package main

import (
	"cmp"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/attune/attune/core"
	"github.com/attune/attune/core/cache"
	"github.com/attune/attune/core/search"
	"github.com/attune/attune/internal/report/cell"
)

// The summary has room for so many parts' sequences, and lines of a failure's output.
const shownParts, shownOutput = 3, 3

func (r report) writeSummary(out io.Writer) error {
	var text strings.Builder
	for _, t := range r.Targets {
		text.WriteString(r.winner(t))
	}
	if err := r.writeTable(&text); err != nil {
		return err
	}
	text.WriteString(r.shared())
	text.WriteString(r.adviseOnUnsearched())
	c := r.Counts
	fmt.Fprintf(&text, "\n%s, seed %d, %v. The cache answered %d%% of %d proposals.\n", strings.TrimPrefix(r.tools+"; "+r.strategy, "; "), r.seed, r.took.Round(time.Second/10), saved(c), c.Proposed)
	switch {
	case !slices.ContainsFunc(r.Targets, func(t core.TargetResult) bool { return t.Exported && t.Best != nil && t.Best.Point != nil }):
	case r.Checked:
		text.WriteString("The winners were rebuilt from their export and run: their results match the baseline's.\n")
	default:
		text.WriteString("The winners were rebuilt with stock tools, but NOT RUN. Test them before you ship, or give the problem a check.\n")
	}
	_, err := io.WriteString(out, text.String())
	return err
}

func (r report) winner(t core.TargetResult) string {
	lines := []string{t.Name}
	switch {
	case unsearched(t):
		lines = append(lines, "  "+r.explainUnsearched(t))
	case t.Best == nil:
		lines = append(lines, "  there is no winner"+map[bool]string{true: "; the baseline, which an export would hold, does not meet the requirement"}[t.Baseline != nil])
	case t.Best.Point == nil && t.HeldOut && r.Shared == nil:
		lines = append(lines, "  it is held out, and only mlga finds points for such a target")
	case t.Best.Point == nil:
		lines = append(lines, "  nothing beat the baseline")
	default:
		lines = append(lines, describePoint(*t.Best.Point, t.Start)...)
	}
	if stood := names(t.StandIns); len(stood) > 0 {
		lines = append(lines, fmt.Sprintf("  it never runs, so its objective reads %s for %s", t.StandIns[stood[0]], strings.Join(stood, " and ")))
	}
	if optimal(t) {
		lines = append(lines, "  that is optimal: the search has seen all that the space holds")
	}
	if t.Best != nil && t.Baseline != nil && len(t.Best.Metrics) > 1 && !unsearched(t) {
		lines = append(lines, describeMetrics(t))
	}
	if race := t.Race; race != nil && t.Baseline != nil {
		share := func(gain float64) string { return cell.Change(t.Baseline.Objective, t.Baseline.Objective+gain) }
		lines = append(lines, fmt.Sprintf("  the best finalist's gain in a fresh race of %d rounds with the baseline: %s (95%% interval: %s to %s)", race.Rounds, share(race.Gain), share(race.Interval[0]), share(race.Interval[1])))
	} else if t.Best != nil && t.Best.Interval != nil {
		lines = append(lines, fmt.Sprintf("  the median of fresh runs: %s (95%% interval: %s to %s)", cell.Number(t.Best.Objective), cell.Number(t.Best.Interval[0]), cell.Number(t.Best.Interval[1])))
	}
	if len(t.Front) > 1 {
		var front []string
		for _, step := range t.Front {
			front = append(front, fmt.Sprintf("%s bytes in %.3g s", cell.Number(step.Metrics["size"]), step.Metrics["seconds"])+map[bool]string{true: " (baseline)"}[step.Point == nil])
		}
		lines = append(lines, wrap("the front of size and time, as the search timed it", front))
	}
	for _, group := range t.Failures {
		lines = append(lines, fmt.Sprintf("  %d failed like this:", group.Count), "  "+strings.ReplaceAll(describeFailure(group.Examples[0].Failure, shownOutput), "\n", "\n  "))
	}
	return strings.Join(lines, "\n") + "\n\n"
}

// describeMetrics puts each metric of a winner beside the baseline's.
func describeMetrics(t core.TargetResult) string {
	var metrics []string
	for _, name := range names(t.Best.Metrics) {
		text := name + " " + cell.Number(t.Best.Metrics[name])
		if baseline, ok := t.Baseline.Metrics[name]; ok && t.Best.Point != nil {
			text += " (baseline " + cell.Number(baseline) + ")"
		}
		metrics = append(metrics, text)
	}
	return wrap("metrics", metrics)
}

// describePoint leaves out, beside a sequence, the parameters that are as at the start.
func describePoint(p, start core.Point) (lines []string) {
	hasSequence := len(p.Sequence)+len(p.Parts)+len(start.Sequence) > 0 || len(p.Params) == 0
	if hasSequence {
		lines = append(lines, wrap("sequence", p.Sequence))
	}
	parts := names(p.Parts)
	slices.SortStableFunc(parts, func(a, b string) int { return cmp.Compare(len(p.Parts[b]), len(p.Parts[a])) })
	for _, name := range parts[:min(len(parts), shownParts)] {
		lines = append(lines, wrap("then on "+name, p.Parts[name]))
	}
	if len(parts) > shownParts {
		lines = append(lines, fmt.Sprintf("  and sequences for %d more (--json has them all)", len(parts)-shownParts))
	}
	var changed []string
	for _, name := range names(p.Params) {
		if !hasSequence || p.Params[name] != start.Params[name] {
			changed = append(changed, name+"="+p.Params[name].String())
		}
	}
	if changed != nil {
		lines = append(lines, wrap("parameters", changed))
	}
	return lines
}

// shared describes the points for groups, and for all targets.
func (r report) shared() string {
	var text strings.Builder
	for _, s := range r.Shared {
		lines := append([]string{"\nshared by " + cmp.Or(s.Group, "all targets")}, describePoint(s.Point, r.Targets[0].Start)...)
		for i, result := range []*search.Relative{s.Tuned, s.HeldOut} {
			if result == nil {
				continue
			}
			// Without a baseline there is only the mean itself.
			form := cell.Number
			if base := r.Targets[0].Baseline; base != nil && base.Objective != 0 {
				form = func(x float64) string { return cell.Change(math.Copysign(1, base.Objective), x) }
			}
			line := fmt.Sprintf("%s, the mean of %d", form(result.Objective), len(result.Targets))
			if result.Interval != nil {
				line += fmt.Sprintf(" (95%% interval: %s to %s)", form(result.Interval[0]), form(result.Interval[1]))
			}
			if lines = append(lines, "  "+[]string{"where it was tuned", "on held-out targets"}[i]+": "+line); s.Group != "" {
				lines = append(lines, "  "+strings.ReplaceAll(wrap("those are", names(result.Targets)), "\n", "\n  "))
			}
			if result.Failed != nil {
				lines = append(lines, "  "+wrap("it FAILED on", result.Failed))
			}
		}
		text.WriteString(strings.Join(lines, "\n") + "\n")
	}
	return text.String()
}

// wrap lists items in lines of about 100 characters.
func wrap(label string, items []string) string {
	lines := []string{"  " + label + ":"}
	if len(items) == 0 {
		items = []string{"none"}
	}
	for i, item := range items {
		if i < len(items)-1 {
			item += ","
		}
		if i > 0 && len(lines[len(lines)-1])+len(item) >= 100 {
			lines = append(lines, "   ")
		}
		lines[len(lines)-1] += " " + item
	}
	return strings.Join(lines, "\n")
}

func (r report) writeTable(out io.Writer) error {
	rows := []string{r.objective.String() + "\tbaseline\tbest\tchange\ttrials\tstop"}
	trials := 0
	for _, t := range r.Targets {
		baseline, best := objectiveOf(t.Baseline), objectiveOf(t.Best)
		rows = append(rows, fmt.Sprintf("%s\t%s\t%s\t%s\t%d\t%s", t.Name, cell.Number(baseline), cell.Number(best), cell.Change(baseline, best), t.Trials, cmp.Or(map[bool]core.Stop{true: "held out"}[t.HeldOut], t.Stop)))
		trials += t.Trials
	}
	if baseline, best := totals(r.Targets); len(r.Targets) > 1 {
		label := "total"
		if len(summable(r.Targets)) < len(r.Targets) {
			label = "total of those that run"
		}
		rows = append(rows, fmt.Sprintf("%s\t%s\t%s\t%s\t%d", label, cell.Number(baseline), cell.Number(best), cell.Change(baseline, best), trials))
	}
	return writeRows(out, rows)
}

// summable leaves out the targets whose objective reads other metrics than the rest do.
func summable(targets []core.TargetResult) []core.TargetResult {
	if own := slices.DeleteFunc(slices.Clone(targets), func(t core.TargetResult) bool { return t.StandIns != nil }); len(own) > 0 {
		return own
	}
	return targets
}

func totals(targets []core.TargetResult) (baseline, best float64) {
	for _, t := range summable(targets) {
		baseline, best = baseline+objectiveOf(t.Baseline), best+objectiveOf(t.Best)
	}
	return baseline, best
}

// writeRows lines up the cells, which tabs divide.
func writeRows(out io.Writer, rows []string) error {
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	if _, err := io.WriteString(table, strings.Join(rows, "\n")+"\n"); err != nil {
		return err
	}
	return table.Flush()
}

func objectiveOf(score *core.Score) float64 {
	if score == nil {
		return math.NaN()
	}
	return score.Objective
}

// saved is the percentage of proposals that were not measured.
func saved(c cache.Counts) int { return 100 * (c.Proposed - c.Measured) / max(1, c.Proposed) }
