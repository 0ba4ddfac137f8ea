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
	// Checks says how far the winners can be trusted.
	Checks string
}

// Outcome returns that of a run that has ended.
func (r Run) Outcome() Outcome {
	o := Outcome{Measure: r.Objective.Expression, HasWinner: slices.ContainsFunc(r.Targets, hasWinner)}
	o.Baseline, o.Best = totals(r.Targets)
	if r.Image != nil {
		metric := r.Objective.Expression
		if _, isMetric := r.Image.Best[metric]; !isMetric {
			metric = sizeMetric
		}
		o.Measure = metric + " of " + r.Image.Name
		o.Baseline, o.Best = r.Image.Baseline[metric], r.Image.Best[metric]
	} else if len(r.Targets) > 1 {
		o.Measure += ", in total"
	}
	if err := NoResult(r.Result); err != nil {
		o.Headline = "The run has no winner"
		o.HasWinner = false
		o.Reason = err.Error()
		return o
	}
	o.Headline = r.headline(o)
	if o.HasWinner {
		o.Checks = r.describeTrust()
	}
	return o
}

func (r Run) headline(o Outcome) string {
	if r.Objective.HasSeveral() {
		return r.frontHeadline()
	}
	winners := "The winner has"
	if len(r.Targets) > 1 {
		winners = "The winners have"
	}
	percent := 100 * (o.Best - o.Baseline) / math.Abs(o.Baseline)
	switch {
	case !o.HasWinner:
		return "Nothing beat the baseline"
	case math.IsNaN(o.Best):
		return "Only some of the targets have a winner"
	case math.IsNaN(percent) || math.IsInf(percent, 0):
		return fmt.Sprintf("%s %s at %s", winners, r.Objective.Expression, cell.Number(o.Best))
	case percent > 0:
		return fmt.Sprintf("%s %s %.1f%% above the baseline's", winners, r.Objective.Expression, percent)
	}
	return fmt.Sprintf("%s %s %.1f%% below the baseline's", winners, r.Objective.Expression, math.Abs(percent))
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
	return fmt.Sprintf("The front of %s has %s", english.OxfordWordSeries(names, "and"), english.Plural(points, "point", ""))
}

// describeTrust has a sentence on a line.
func (r Run) describeTrust() string {
	text := r.describeExaminations() + r.describeChecks()
	if text == "" {
		text = "The figures are from a fresh evaluation of each winner. " +
			"Beyond what your problem itself checks, attune does not know whether its results are right.\n"
	}
	if slices.ContainsFunc(r.Targets, func(t core.TargetResult) bool { return t.Race != nil }) {
		text += "A timed winner had to beat the baseline in a fresh race, with 95% confidence.\n"
	}
	if r.Image != nil {
		text += strings.Join(r.Image.Notes, "\n")
	}
	return strings.TrimSpace(text)
}

// DescribeTarget gives a target's paragraph of the summary, without its name and its failures.
func (r Run) DescribeTarget(t core.TargetResult) string {
	t.Failures = nil
	_, text, _ := strings.Cut(strings.TrimPrefix(r.describeTarget(t), t.Name), "\n  ")
	return strings.ReplaceAll(text, "\n  ", "\n")
}

// DescribeShared gives the paragraphs on points that targets share.
func (r Run) DescribeShared() (paragraphs []string) {
	for _, shared := range r.Shared {
		paragraphs = append(paragraphs, r.describeShared(shared))
	}
	return paragraphs
}
