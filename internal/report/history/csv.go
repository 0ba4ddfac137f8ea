// Package history writes what a store holds of one run.
package history

import (
	"cmp"
	"encoding/csv"
	"io"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/attune/attune/core"
	"github.com/attune/attune/core/store"
	"github.com/attune/attune/internal/report/cell"
)

// WriteCSV writes a row for each trial, with a column for each parameter and each metric.
func WriteCSV(out io.Writer, from *store.Store, run store.Run) error {
	seenParams, seenMetrics := map[string]core.Value{}, core.Metrics{}
	if err := from.Trials(run.ID, func(t store.Trial) error {
		maps.Copy(seenParams, t.Point.Params)
		maps.Copy(seenMetrics, t.Metrics)
		return nil
	}); err != nil {
		return err
	}
	params, metrics := slices.Sorted(maps.Keys(seenParams)), slices.Sorted(maps.Keys(seenMetrics))
	row := strings.Fields("target trial objective failure message answer evaluator_seconds sequence parts")
	for _, name := range params {
		row = append(row, "param."+name)
	}
	for _, name := range metrics {
		row = append(row, "metric."+name)
	}
	w, numbers := csv.NewWriter(out), map[string]int{}
	if err := w.Write(row); err != nil {
		return err
	}
	err := from.Trials(run.ID, func(t store.Trial) error {
		var parts []string
		for _, name := range slices.Sorted(maps.Keys(t.Point.Parts)) {
			parts = append(parts, name+": "+strings.Join(t.Point.Parts[name], " "))
		}
		numbers[t.Target]++
		failure := cmp.Or(t.Failure, &core.Failure{})
		row = append(row[:0], cell.Text(t.Target), strconv.Itoa(numbers[t.Target]), cell.Exact(t.Objective), cell.Text(string(failure.Cause)), cell.Text(failure.Message),
			t.Answer, cell.Exact(float64(t.Took.Microseconds())/1e6), cell.Text(strings.Join(t.Point.Sequence, " ")), cell.Text(strings.Join(parts, " | ")))
		for _, name := range params {
			if value, ok := t.Point.Params[name]; ok && value.Name == "" {
				row = append(row, value.String())
			} else {
				row = append(row, cell.Text(value.Name))
			}
		}
		for _, name := range metrics {
			if value, ok := t.Metrics[name]; ok {
				row = append(row, cell.Exact(value))
			} else {
				row = append(row, "")
			}
		}
		return w.Write(row)
	})
	w.Flush()
	return cmp.Or(err, w.Error())
}
