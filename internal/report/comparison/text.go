package comparison

import (
	"cmp"
	"fmt"
	"io"
	"math"
	"strconv"
	"strings"
	"text/tabwriter"

	"github.com/attune/attune/core/stats"
)

// methodNote explains the tables.
const methodNote = `The score is (best − random) ÷ (optimum − random), averaged over the run and then over seeds: random
search has 0, and finding the optimum at once has 1. The best known stands in for an unknown optimum.
A difference is clear if Wilcoxon's signed-rank test on the scores, paired by seed, finds it at 5%
with Holm's correction for the number of pairs.`

// Title names the problem.
func (t *Table) Title() string {
	if t.Problem == nil {
		return "All problems"
	}
	return t.Name
}

// Caption says what was run.
func (t *Table) Caption() string {
	first := t.Standings[0]
	if t.Problem == nil {
		return fmt.Sprintf("%d runs of each strategy.", first.Runs)
	}
	known := "best known"
	if first.IsOptimum {
		known = "optimum"
	}
	return fmt.Sprintf("%s; %d seeds of up to %d trials; the %s is %v.",
		t.Objective, first.Runs, t.longestRun(), known, first.BestKnown)
}

// Verdict says in words who won.
func (t *Table) Verdict() string {
	first := t.Standings[0]
	// Even if one of a pair wins every time, n runs give a p of 2^(1-n).
	needed := int(math.Floor(math.Log2(float64(len(t.Pairs))/stats.Alpha))) + 2
	switch {
	case len(t.Pairs) == 0:
		return "There is only one strategy, and so no ranking."
	case first.Runs < needed:
		return fmt.Sprintf("There is no clear difference: %d strategies need at least %d seeds to show one.",
			len(t.Standings), needed)
	case len(first.BeatenBy) > 0:
		return fmt.Sprintf("%s has the best mean score, but most seeds favour %s.",
			first.Strategy, strings.Join(first.BeatenBy, ", "))
	case len(first.Tied) == 0:
		return first.Strategy + " is clearly better than each of the others."
	}
	return fmt.Sprintf("%s leads, with no clear difference from %s.", first.Strategy, strings.Join(first.Tied, ", "))
}

// Cells returns the header, then a row for each strategy.
func (t *Table) Cells() [][]string {
	row := func(rank, strategy, score, tied string, details ...string) []string {
		if t.Problem == nil {
			details = nil
		}
		return append(append([]string{rank, strategy, score}, details...), tied)
	}
	header := row("rank", "strategy", "score", "no clear difference from",
		"median best", "95% interval", "trials to 1%", "trials to 5%")
	rows := [][]string{header}
	for _, s := range t.Standings {
		d := cmp.Or(s.Details, &Details{})
		reach := func(r Reach) string { return fmt.Sprintf("%v (%d/%d)", r.Trials, r.Runs, s.Runs) }
		score := fmt.Sprintf("%.3f", float64(s.Score))
		interval := fmt.Sprintf("%v to %v", d.Best.Interval[0], d.Best.Interval[1])
		rows = append(rows, row(strconv.Itoa(s.Rank), s.Strategy, score, strings.Join(s.Tied, ", "),
			d.Best.Median.String(), interval, reach(d.Within1), reach(d.Within5)))
	}
	return rows
}

// WriteText writes the tables for a terminal.
func (r *Report) WriteText(out io.Writer) error {
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	for _, t := range r.Tables {
		fmt.Fprintf(table, "%s: %s\n\n", t.Title(), t.Caption())
		for _, row := range t.Cells() {
			fmt.Fprintln(table, strings.Join(row, "\t"))
		}
		fmt.Fprintf(table, "\n%s\n\n", t.Verdict())
	}
	fmt.Fprintln(table, "Trials to 1% and 5% of the best known are medians, with the runs that got there.")
	fmt.Fprintln(table, methodNote)
	return table.Flush()
}
