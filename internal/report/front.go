package report

import (
	"fmt"
	"strings"

	"github.com/dustin/go-humanize/english"

	"github.com/attune/attune/core"
	"github.com/attune/attune/core/search"
	"github.com/attune/attune/internal/report/cell"
)

// shownFrontPoints is the most rows in the summary's table of a front.
const shownFrontPoints = 20

// describePareto gives a table of a target's front, with its hypervolume.
func (r Run) describePareto(t core.TargetResult) []string {
	front := t.Pareto
	header := []string{""}
	for _, one := range r.Objective.All() {
		header = append(header, one.Expression)
	}
	rows := [][]string{append(header, "point")}
	shown := min(len(front.Points), shownFrontPoints)
	for i := range shown {
		p := front.Points[i*(len(front.Points)-1)/max(1, shown-1)]
		rows = append(rows, append(append([]string{""}, numbers(p.Objectives)...), DescribeBriefly(p.Point)))
	}
	var table strings.Builder
	_ = writeTable(&table, rows) // A Builder takes all.
	title := fmt.Sprintf("  the front has %s that no other beats in every objective",
		english.Plural(len(front.Points), "point", ""))
	if shown < len(front.Points) {
		title += fmt.Sprintf("; here are %d (--json has them all)", shown)
	}
	const format = "  its hypervolume is %s, from the reference point (%s)"
	volume := fmt.Sprintf(format, cell.Number(front.Hypervolume), strings.Join(numbers(front.Reference), ", "))
	if front.Hypervolume == 0 {
		volume += "; no point beats that, so choose a worse one"
	}
	return []string{title + ":", Indent("  ", strings.TrimSuffix(table.String(), "\n")), volume}
}

func numbers(values []float64) (texts []string) {
	for _, value := range values {
		texts = append(texts, cell.Number(value))
	}
	return texts
}

// DescribeBriefly gives a point in a part of a line. nil stands for the baseline.
func DescribeBriefly(p *core.Point) string {
	const longest = 100
	if p == nil {
		return "the baseline"
	}
	var words []string
	for _, name := range sortedKeys(p.Params) {
		if p.Params[name].Name != "default" {
			words = append(words, name+"="+p.Params[name].String())
		}
	}
	text := []rune(strings.Join(append(words, p.Sequence...), " "))
	if len(text) > longest {
		return string(text[:longest]) + "…"
	}
	return string(text)
}

// describeInstances says how a race went, and what its winner gained.
func describeInstances(t core.TargetResult) []string {
	race := t.Instances
	const format = "  %s raced in %d runs, the last leader on %d of the %d training instances"
	lines := []string{fmt.Sprintf(format, english.Plural(race.Points, "point", ""), t.Trials, race.Raced, race.Training)}
	if t.Best == nil {
		return lines
	}
	judged := "  the figures are means over what the search never saw: " +
		english.Plural(race.HeldOut, "held-out instance", "")
	if race.HeldOut == 0 {
		judged = "  the figures are means over those instances, which flatters the winner; hold some out to judge it"
	}
	lines = append(lines, judged)
	if t.Baseline == nil {
		return append(lines, "  there is no gain to report, for that needs a start that fails on no instance")
	}
	if race.Gain != nil {
		lines = append(lines, "  the leader's gain over the start there: "+describeGain(race.Gain, t.Baseline.Objective))
	}
	if t.Best.Objective == t.Baseline.Objective {
		lines = append(lines, "  nothing beat the start there, so it is the answer")
	}
	return lines
}

func describeGain(gain *search.Gain, baseline float64) string {
	format := func(gain float64) string { return cell.Change(baseline, baseline+gain) }
	if baseline == 0 {
		format = cell.Number
	}
	return format(gain.Mean) + describeInterval(gain.Interval, format)
}
