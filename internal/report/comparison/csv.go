package comparison

import (
	"encoding/csv"
	"io"
	"strconv"
	"strings"

	"github.com/attune/attune/internal/ranking"
	"github.com/attune/attune/internal/report/cell"
)

// The headers. In a row about all problems, the problem is empty.
const (
	trialsHeader  = "problem,strategy,seed,trial,best,seconds"
	runsHeader    = "problem,strategy,seed,score,best,trials,seconds"
	rankingHeader = "problem,rank,strategy,runs,score,score_low,score_high,mean_rank,methodology_score," +
		"median_best,median_best_low,median_best_high"
	pairsHeader = "problem,ahead,behind,difference,difference_low,difference_high,wins,losses,p,p_corrected,clear"
)

// WriteCSV writes a row for each trial of each run.
func WriteCSV(out io.Writer, r *ranking.Report) error {
	w := newCSV(out, trialsHeader)
	for _, run := range runs(r) {
		for i, best := range run.Curve {
			w.row(cell.Text(run.Problem), cell.Text(run.Strategy), run.Seed, i+1, best, run.Seconds[i])
		}
	}
	return w.finish()
}

func writeRunsCSV(out io.Writer, r *ranking.Report) error {
	w := newCSV(out, runsHeader)
	for _, run := range runs(r) {
		last := len(run.Curve) - 1
		w.row(cell.Text(run.Problem), cell.Text(run.Strategy), run.Seed, run.Score,
			run.Curve[last], last+1, run.Seconds[last])
	}
	return w.finish()
}

func writeRankingCSV(out io.Writer, r *ranking.Report) error {
	w := newCSV(out, rankingHeader)
	for _, t := range r.Tables {
		for _, s := range t.Standings {
			best := ranking.Estimate{Median: ranking.Missing, Interval: ranking.Interval{ranking.Missing, ranking.Missing}}
			if s.Details != nil {
				best = s.Best
			}
			w.row(problemCell(t), s.Rank, cell.Text(s.Strategy), s.Runs, s.Score, s.ScoreInterval[0], s.ScoreInterval[1],
				s.MeanRank, s.MethodologyScore, best.Median, best.Interval[0], best.Interval[1])
		}
	}
	return w.finish()
}

func writePairsCSV(out io.Writer, r *ranking.Report) error {
	w := newCSV(out, pairsHeader)
	for _, t := range r.Tables {
		for _, p := range t.Pairs {
			w.row(problemCell(t), cell.Text(p.Strategies[0]), cell.Text(p.Strategies[1]), p.Difference,
				p.DifferenceInterval[0], p.DifferenceInterval[1], p.Wins, p.Losses, p.P, p.Corrected, yesOrNo(p.Better != nil))
		}
	}
	return w.finish()
}

func problemCell(t *ranking.Table) string {
	if t.Problem == nil {
		return ""
	}
	return cell.Text(t.Problem.Name)
}

// A csvWriter keeps its first error for finish.
type csvWriter struct{ *csv.Writer }

func newCSV(out io.Writer, header string) csvWriter {
	w := csvWriter{csv.NewWriter(out)}
	_ = w.Write(strings.Split(header, ","))
	return w
}

// row takes text, whole numbers and real ones.
func (w csvWriter) row(values ...any) {
	cells := make([]string, len(values))
	for i, value := range values {
		switch x := value.(type) {
		case string:
			cells[i] = x
		case int:
			cells[i] = strconv.Itoa(x)
		case int64:
			cells[i] = strconv.FormatInt(x, 10)
		case float64:
			cells[i] = cell.Exact(x)
		case ranking.Number:
			cells[i] = cell.Exact(float64(x))
		}
	}
	_ = w.Write(cells)
}

func (w csvWriter) finish() error {
	w.Flush()
	return w.Error()
}
