// Package comparison writes a ranking of strategies for people and for programs.
package comparison

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"

	"github.com/attune/attune/core/stats"
	"github.com/attune/attune/internal/ranking"
	"github.com/attune/attune/internal/report/cell"
)

func title(t *ranking.Table) string {
	if t.Problem == nil {
		return "All problems"
	}
	return t.Problem.Name
}

// unit names a table's samples.
func unit(t *ranking.Table) string {
	if t.Problem == nil {
		return "problem"
	}
	return "seed"
}

// caption says what was run.
func caption(t *ranking.Table) string {
	if len(t.Standings) == 0 {
		return "no strategy finished."
	}
	first := t.Standings[0]
	p := t.Problem
	if p == nil {
		text := fmt.Sprintf("%d problems, and %d runs of each strategy.", t.Samples(), first.Runs)
		if f := t.Friedman; f != nil {
			text += fmt.Sprintf(" Friedman's test gives χ² = %.3g and p = %.3g.", f.ChiSquared, f.P)
		}
		return text
	}
	known := "best known"
	if first.IsOptimum {
		known = "optimum"
	}
	seeds := english.Plural(first.Runs, "seed", "")
	return fmt.Sprintf("%s; %s of up to %s; the %s is %s.",
		p.Objective, seeds, describeBudget(p), known, value(first.BestKnown))
}

func describeBudget(p *ranking.Problem) string {
	if p.Budget.Time == 0 {
		return english.Plural(p.LongestRun(), "trial", "")
	}
	limit := p.Budget.Time.Round(time.Millisecond).String()
	if p.HasRecordedTimes {
		limit += " of recorded time"
	}
	if p.Budget.Trials > 0 {
		limit += " and " + english.Plural(p.Budget.Trials, "trial", "")
	}
	return limit
}

// notes says what else a reader must know of one problem's figures.
func notes(t *ranking.Table) []string {
	p := t.Problem
	if p == nil {
		return nil
	}
	var all []string
	if p.Tools != "" {
		all = append(all, "It ran on "+p.Tools+".")
	}
	if f := p.Front; f != nil {
		const format = "The hypervolume is that of a run's front (%s), from the reference point (%s)."
		var values []string
		for _, x := range slices.Concat(f.References...) {
			values = append(values, cell.Number(x))
		}
		all = append(all, fmt.Sprintf(format, f.Objectives, strings.Join(values, ", ")))
	}
	switch p.Noise {
	case ranking.Repeats:
		all = append(all, "Each trial gave one of the table's repeats. Results are the table's means.")
	case ranking.Measured:
		all = append(all, "Each run measured for itself, and the points that it picked were measured afresh.")
	}
	if !p.Baseline.IsWhole {
		points := humanize.Comma(int64(p.Baseline.Points))
		all = append(all, "What random search would find is estimated from "+points+" points.")
	}
	if m := p.Methodology; m != nil {
		text := fmt.Sprintf("The cut-offs %g and %g are at %d and %d trials",
			m.Cutoff.Start, m.Cutoff.End, m.Trials[0], m.Trials[1])
		if m.Seconds[1] > 0 {
			text += fmt.Sprintf(", or %.4g and %.4g seconds", m.Seconds[0], m.Seconds[1])
		}
		all = append(all, text+".")
	}
	return all
}

// faults says which strategies a table leaves out, and why.
func faults(r *ranking.Report, t *ranking.Table) []string {
	var all []string
	for _, strategy := range r.Strategies {
		switch {
		case t.Standing(strategy) != nil:
		case t.Problem == nil:
			all = append(all, strategy+" is left out, because it did not finish every problem.")
		default:
			firstLine, _, _ := strings.Cut(t.Problem.Faults[strategy], "\n")
			all = append(all, strategy+" is left out: "+firstLine)
		}
	}
	return all
}

// verdict says which strategy is best, and whether that is sure.
func verdict(t *ranking.Table) string {
	if len(t.Standings) < 2 {
		return "Fewer than two strategies finished, so there is no ranking."
	}
	first := t.Standings[0]
	second := t.Standings[1]
	switch {
	case slices.Equal(first.Samples, second.Samples):
		return fmt.Sprintf("%s and %s lead, with equal scores on every %s.", first.Strategy, second.Strategy, unit(t))
	case t.Samples() < t.SamplesNeeded():
		return fmt.Sprintf("%s leads, but there is no clear difference: %d strategies need at least %d %ss to show one.",
			first.Strategy, len(t.Standings), t.SamplesNeeded(), unit(t))
	case len(first.BeatenBy) > 0:
		return fmt.Sprintf("%s has the best mean score, but most %ss favour %s.",
			first.Strategy, unit(t), strings.Join(first.BeatenBy, ", "))
	case len(first.Tied) == 0:
		return first.Strategy + " is clearly better than each of the others."
	}
	return fmt.Sprintf("%s leads, with no clear difference from %s.", first.Strategy, strings.Join(first.Tied, ", "))
}

// lead says how far the first strategy is ahead of the second.
func lead(t *ranking.Table) string {
	if len(t.Standings) < 2 || slices.Equal(t.Standings[0].Samples, t.Standings[1].Samples) {
		return ""
	}
	first, second := t.Standings[0], t.Standings[1]
	pair := t.Pair(first.Strategy, second.Strategy)
	text := fmt.Sprintf("Against %s, the next, its score is typically %+.3f", second.Strategy, float64(pair.Difference))
	if !pair.DifferenceInterval[0].IsMissing() {
		text += " (95% interval " + scoreInterval(pair.DifferenceInterval) + ")"
	}
	text += fmt.Sprintf(", and it is ahead on %d of %s (corrected p = %.3g).",
		pair.Wins, english.Plural(t.Samples(), unit(t), ""), pair.Corrected)
	if t.Problem != nil {
		text += fmt.Sprintf(" Their median results are %s and %s.", value(first.Best.Median), value(second.Best.Median))
	}
	return text
}

// method explains the tables.
func method(r *ranking.Report) []string {
	course := "averaged over the run and then over seeds"
	if r.FinalOnly {
		course = "at the end of each run, averaged over seeds"
	}
	all := []string{
		"The score is (best − random) ÷ (optimum − random), " + course + ". Random search is expected to have 0, " +
			"and the optimum has 1. The best known stands in for an unknown optimum.",
		fmt.Sprintf("A difference is clear if Wilcoxon's signed-rank test on the scores, paired by seed, finds it at %g%% "+
			"with Holm's correction for the number of pairs. A typical difference is Hodges and Lehmann's estimate.",
			math.Round(100*stats.Alpha)),
		"Trials to 1% and 5% of the best known are medians, with the runs that got there.",
	}
	if len(r.Problems) > 1 {
		all = append(all, "Over all problems, each counts once, with its mean score. From three strategies on, "+
			"Friedman's test must find a difference too.")
	}
	if r.Problems[0].Methodology != nil {
		all = append(all, "The methodology's score is that of Willemsen and others (2024). The tests do not use it.")
	}
	return all
}

func value(n ranking.Number) string { return cell.Number(float64(n)) }

func score(n ranking.Number) string {
	if n.IsMissing() {
		return "-"
	}
	return strings.Replace(fmt.Sprintf("%.3f", float64(n)), "-0.000", "0.000", 1)
}

func scoreInterval(i ranking.Interval) string {
	if i[0].IsMissing() {
		return "-"
	}
	return score(i[0]) + " to " + score(i[1])
}
