package comparison

import (
	"cmp"
	"fmt"
	"io"
	"math"
	"strconv"
	"strings"
	"text/tabwriter"

	"github.com/attune/attune/internal/report/cell"
)

// Method explains the tables.
const Method = `The score is (best − random) ÷ (optimum − random), averaged over the run and then over seeds: random
search has 0, and finding the optimum at once has 1. The best known stands in for an unknown optimum.
A difference is clear if Wilcoxon's signed-rank test on the scores, paired by seed, finds it at 5%
with Holm's correction for the number of pairs.`

// A number is missing if it is not finite.
type number float64

func (n number) missing() bool { return math.IsNaN(float64(n)) || math.IsInf(float64(n), 0) }

func (n number) String() string { return cell.Number(float64(n)) }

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
	return fmt.Sprintf("%s; %d seeds of up to %d trials; the %s is %v.", t.Objective, first.Runs, t.trials(), known, first.BestKnown)
}

// Cells returns the header, then a row for each strategy.
func (t *Table) Cells() [][]string {
	row := func(rank, strategy, score, tied string, details ...string) []string {
		if t.Problem == nil {
			details = nil
		}
		return append(append([]string{rank, strategy, score}, details...), tied)
	}
	rows := [][]string{row("rank", "strategy", "score", "no clear difference from", "median best", "95% interval", "trials to 1%", "trials to 5%")}
	for _, s := range t.Standings {
		d := cmp.Or(s.Details, &Details{})
		reach := func(r Reach) string { return fmt.Sprintf("%v (%d/%d)", r.Trials, r.Runs, s.Runs) }
		rows = append(rows, row(strconv.Itoa(s.Rank), s.Strategy, fmt.Sprintf("%.3f", float64(s.Score)), strings.Join(s.Tied, ", "),
			d.Best.Median.String(), fmt.Sprintf("%v to %v", d.Best.Interval[0], d.Best.Interval[1]), reach(d.Within1), reach(d.Within5)))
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
	fmt.Fprintf(table, "Trials to 1%% and 5%% of the best known are medians, with the runs that got there.\n%s\n", Method)
	return table.Flush()
}
