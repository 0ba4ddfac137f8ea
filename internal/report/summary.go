package report

import (
	"cmp"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/attune/attune/core"
	"github.com/attune/attune/core/search"
	"github.com/attune/attune/internal/report/cell"
)

// writeSummary describes each target, sets them side by side in a table, and says how the run went.
func (r Run) writeSummary(out io.Writer) error {
	var text strings.Builder
	for _, t := range r.Targets {
		// Who shrinks an image cares for that, and not for each file's phases.
		if r.Image == nil {
			text.WriteString(r.describeTarget(t) + "\n\n")
		}
	}
	if err := writeTable(&text, r.tableRows()); err != nil {
		return err
	}
	if r.Objective.HasSeveral() {
		fmt.Fprintf(&text, "That is the best in %s alone, and may be the worst of the front in the rest.\n",
			r.Objective.Expression)
	}
	for _, shared := range r.Shared {
		text.WriteString("\n" + r.describeShared(shared) + "\n")
	}
	text.WriteString(r.adviseOnUnsearched())
	if r.Image != nil {
		if err := r.writeImage(&text); err != nil {
			return err
		}
	}

	how := strings.TrimPrefix(r.Tools+"; "+r.Strategy, "; ")
	fmt.Fprintf(&text, "\n%s, seed %d, %v. ", how, r.Seed, r.Took.Round(time.Second/10))
	fmt.Fprintf(&text, "The cache answered %d%% of %d proposals.\n", percentSaved(r.Counts), r.Counts.Proposed)
	text.WriteString(r.describeExaminations())
	text.WriteString(r.describeChecks())
	_, err := io.WriteString(out, text.String())
	return err
}

func (r Run) tableRows() [][]string {
	row := func(label string, baseline, best float64, trials int) []string {
		return []string{label, cell.Number(baseline), cell.Number(best), cell.Change(baseline, best), strconv.Itoa(trials)}
	}
	objective := r.Objective
	objective.Others = nil // The rows are about the first.
	rows := [][]string{{objective.String(), "baseline", "best", "change", "trials", "stop"}}
	trials := 0
	for _, t := range r.Targets {
		stop := string(t.Stop)
		if t.HeldOut {
			stop = "held out"
		}
		rows = append(rows, append(row(t.Name, objectiveOf(t.Baseline), objectiveOf(t.Best), t.Trials), stop))
		trials += t.Trials
	}
	if len(r.Targets) == 1 || r.Image != nil {
		return rows
	}
	label := "total"
	if len(summable(r.Targets)) < len(r.Targets) {
		label = "total of those that run"
	}
	baseline, best := totals(r.Targets)
	return append(rows, row(label, baseline, best, trials))
}

// describeShared describes the point of a group, or of all targets.
func (r Run) describeShared(s search.Shared) string {
	lines := []string{"shared by " + cmp.Or(s.Group, "all targets")}
	lines = append(lines, describePoint(s.Point, r.Targets[0].Start)...)
	lines = append(lines, r.describeMean("where it was tuned", s.Tuned, s.Group)...)
	lines = append(lines, r.describeMean("on held-out targets", s.HeldOut, s.Group)...)
	return strings.Join(lines, "\n")
}

// describeMean returns no lines for a mean that is nil.
func (r Run) describeMean(label string, mean *search.Relative, group string) []string {
	if mean == nil {
		return nil
	}
	// Without a baseline there is only the mean itself.
	format := cell.Number
	if baseline := r.Targets[0].Baseline; baseline != nil && baseline.Objective != 0 {
		format = func(x float64) string { return cell.Change(math.Copysign(1, baseline.Objective), x) }
	}
	line := fmt.Sprintf("  %s: %s, the mean of %d", label, format(mean.Objective), len(mean.Targets))
	if mean.Interval != nil {
		line += describeInterval(*mean.Interval, format)
	}
	lines := []string{line}
	if group != "" {
		lines = append(lines, Indent("  ", wrapList("those are", sortedKeys(mean.Targets))))
	}
	if mean.Failed != nil {
		lines = append(lines, "  "+wrapList("it FAILED on", mean.Failed))
	}
	return lines
}

// describeChecks says how far the winners can be trusted, if any was built from its export.
func (r Run) describeChecks() string {
	if !slices.ContainsFunc(r.Targets, func(t core.TargetResult) bool { return t.Exported && hasWinner(t) }) {
		return ""
	}
	if r.Image != nil && r.Checked {
		return "The figures are from your own build with the winners, and your check passes on it.\n"
	}
	if r.Image != nil {
		return "The figures are from your own build with the winners. It was NOT RUN: test it before you ship.\n"
	}
	if r.Checked {
		return "The winners were rebuilt from their export and run: their results match the baseline's.\n"
	}
	if slices.ContainsFunc(r.Targets, func(t core.TargetResult) bool { return t.Examination != nil }) {
		return "The winners were rebuilt with stock tools. Your program was NOT RUN with them: " +
			"test it before you ship, or give the problem a check.\n"
	}
	return "The winners were rebuilt with stock tools, but NOT RUN. " +
		"Test them before you ship, or give the problem a check.\n"
}
