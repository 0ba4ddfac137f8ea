package comparison

import (
	"encoding/csv"
	"encoding/json"
	"io"
	"os"
	"strconv"
	"strings"

	"github.com/attune/attune/core/cache"
	"github.com/attune/attune/core/search"
	"github.com/attune/attune/internal/report/cell"
)

// MarshalJSON writes null for a number that is missing.
func (n number) MarshalJSON() ([]byte, error) {
	if n.missing() {
		return []byte("null"), nil
	}
	return json.Marshal(float64(n))
}

type run struct {
	Problem  string    `json:"problem"`
	Strategy string    `json:"strategy"`
	Seed     int64     `json:"seed"`
	Score    number    `json:"score"`
	Curve    []number  `json:"curve"`
	Seconds  []float64 `json:"seconds"`
}

func (r *Report) runs() (runs []run) {
	for _, t := range r.Tables {
		if t.Problem == nil {
			continue
		}
		score := t.scorer()
		for _, name := range t.strategies() {
			runs = append(runs, each(t.of(name), func(c search.Curve) run {
				one := run{Problem: t.Name, Strategy: name, Seed: int64(c.Seed), Score: number(score(c))}
				for i, cost := range c.Costs {
					one.Curve = append(one.Curve, number(t.Objective.Value(cost)))
					one.Seconds = append(one.Seconds, float64(c.Spent[i].Microseconds())/1e6)
				}
				return one
			})...)
		}
	}
	return runs
}

// WriteJSON writes one document. Adding a key does not change its format.
func (r *Report) WriteJSON(out io.Writer) error {
	document := struct {
		Format  int               `json:"format"`
		Budget  int               `json:"budget"`
		Runs    []run             `json:"runs"`
		Summary []*Standing       `json:"summary"`
		Pairs   []Pair            `json:"pairs"`
		Faults  map[string]string `json:"faults,omitempty"`
		Counts  cache.Counts      `json:"counts"`
	}{Format: 1, Budget: r.Budget, Runs: r.runs(), Pairs: []Pair{}, Faults: r.Faults, Counts: r.Counts}
	for _, t := range r.Tables {
		document.Summary, document.Pairs = append(document.Summary, t.Standings...), append(document.Pairs, t.Pairs...)
	}
	encoder := json.NewEncoder(out)
	encoder.SetEscapeHTML(false)
	return encoder.Encode(document)
}

const csvHeader = "problem,strategy,seed,trial,best,seconds"

// IsReport reports whether a file begins as the CSV or the page does.
func IsReport(path string) bool {
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	head, _ := io.ReadAll(io.LimitReader(file, 400))
	return strings.HasPrefix(string(head), csvHeader) || strings.Contains(string(head), "<title>attune compare</title>")
}

// WriteCSV writes a row for each trial of each run.
func (r *Report) WriteCSV(out io.Writer) error {
	rows := [][]string{strings.Split(csvHeader, ",")}
	for _, run := range r.runs() {
		for i, best := range run.Curve {
			rows = append(rows, []string{cell.Text(run.Problem), cell.Text(run.Strategy), strconv.FormatInt(run.Seed, 10), strconv.Itoa(i + 1), cell.Exact(float64(best)), cell.Exact(run.Seconds[i])})
		}
	}
	return csv.NewWriter(out).WriteAll(rows)
}
