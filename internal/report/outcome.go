package report

// This file says in a few sentences what a run has come to, for its page.

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"

	"github.com/attune/attune/core"
	"github.com/attune/attune/internal/report/cell"
)

// An Outcome has the same figures as the summary.
type Outcome struct {
	Headline string
	// Measure names what Baseline and Best are figures of. Each is NaN if there is none.
	Measure        string
	Baseline, Best float64
	// HasWinner says that there is something to use. Otherwise Reason may say why not.
	HasWinner bool
	Reason    string
	// IsUnfinished says that the build fails even with the winners, and IsOptimal that no point can be better.
	IsUnfinished, IsOptimal bool
	// Checks says how far the winners can be trusted.
	Checks string
	// Unsearched counts the targets that got no trial.
	Unsearched int
}

// Outcome returns that of a run that has ended.
func (r Run) Outcome() Outcome {
	o := Outcome{Measure: r.Objective.Expression, HasWinner: slices.ContainsFunc(r.Targets, hasWinner)}
	o.Baseline, o.Best = totals(r.Targets)
	if r.Image != nil {
		metric := r.imageMetric()
		o.Measure = metric + " for " + r.Image.Name
		o.Baseline, o.Best = r.Image.Baseline[metric], r.Image.Best[metric]
	} else if len(summable(r.Targets)) < len(r.Targets) {
		o.Measure += ", in total over the targets that run"
	} else if len(r.Targets) > 1 {
		o.Measure += ", in total"
	}
	o.Unsearched = len(r.unsearched())
	if err := NoResult(r.Result); err != nil {
		o.Headline = "The run has no winner"
		o.HasWinner = false
		o.Reason = err.Error()
		return o
	}
	o.Headline = r.headline(o)
	if r.Image != nil && r.Image.Hash.IsZero() {
		o.Headline += ", but the image still cannot be built"
		o.IsUnfinished = true
	}
	o.IsOptimal = !slices.ContainsFunc(r.Targets, func(t core.TargetResult) bool { return !isOptimal(t) })
	if o.HasWinner {
		o.Checks = r.describeTrust()
	}
	return o
}

// imageMetric is the objective if that is a metric. A result keeps no other value of an objective for its image.
func (r Run) imageMetric() string {
	if _, isMetric := r.Image.Best[r.Objective.Expression]; isMetric {
		return r.Objective.Expression
	}
	return sizeMetric
}

func (r Run) headline(o Outcome) string {
	if r.Objective.HasSeveral() {
		return r.frontHeadline()
	}
	name := r.Objective.Expression
	if r.Image != nil {
		name = r.imageMetric()
	}
	if strings.Contains(name, " ") {
		name = "the objective"
	}
	percent := 100 * (o.Best - o.Baseline) / math.Abs(o.Baseline)
	switch {
	case !o.HasWinner:
		return "Nothing beat the baseline"
	case math.IsNaN(o.Best):
		return "Only some of the targets have a winner"
	case math.IsNaN(percent) || math.IsInf(percent, 0):
		return fmt.Sprintf("The best %s is %s", strings.TrimPrefix(name, "the "), cell.Number(o.Best))
	case r.Objective.Require != "" && r.Objective.Value(o.Best) > r.Objective.Value(o.Baseline):
		const format = "The baseline does not meet what is required. The winner does, and %s is %.1f%% worse for it"
		return fmt.Sprintf(format, name, math.Abs(percent))
	case slices.ContainsFunc(r.Targets, isGainInDoubt):
		return fmt.Sprintf("Tuning has changed %s by %+.1f%%, which on so few inputs may be chance", name, percent)
	case percent > 0:
		return fmt.Sprintf("Tuning has raised %s by %.1f%%", name, percent)
	}
	return fmt.Sprintf("Tuning has cut %s by %.1f%%", name, math.Abs(percent))
}

func isGainInDoubt(t core.TargetResult) bool {
	return t.Instances != nil && t.Instances.Gain != nil && t.Instances.Gain.Interval[0] <= 0
}

func (r Run) frontHeadline() string {
	points := 0
	for _, t := range r.Targets {
		points += len(cmp.Or(t.Pareto, &core.Front{}).Points)
	}
	var names []string
	for _, objective := range r.Objective.All() {
		names = append(names, objective.Expression)
	}
	objectives := english.OxfordWordSeries(names, "and")
	return fmt.Sprintf("The front of %s has %s", objectives, english.Plural(points, "point", ""))
}

// describeTrust has a sentence on a line.
func (r Run) describeTrust() string {
	text := r.describeExaminations() + r.describeChecks()
	if text == "" {
		text = "The winner's trial did not fail. attune has no check of its own for this kind of problem, " +
			"so that says only as much as the problem itself checks.\n"
	}
	if slices.ContainsFunc(r.Targets, func(t core.TargetResult) bool { return t.Race != nil }) {
		text += "A timed winner had to beat the baseline in a fresh race, with 95% confidence.\n"
	}
	return strings.TrimSpace(text)
}

// DescribeTarget gives a target's paragraph of the summary, without its name and its failures.
func (r Run) DescribeTarget(t core.TargetResult) string {
	text := strings.TrimPrefix(strings.Join(r.describeResult(t), "\n"), "  ")
	return strings.ReplaceAll(text, "\n  ", "\n")
}

// DescribeShared gives the paragraphs on points that targets share.
func (r Run) DescribeShared() (paragraphs []string) {
	for _, shared := range r.Shared {
		paragraphs = append(paragraphs, r.describeShared(shared))
	}
	return paragraphs
}
