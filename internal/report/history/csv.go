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
	"github.com/attune/attune/core/space"
	"github.com/attune/attune/core/store"
	"github.com/attune/attune/internal/report/cell"
)

// WriteCSV writes a row for each trial, with a column for each parameter and each metric.
func WriteCSV(out io.Writer, from *store.Store, run store.Run) error {
	columns, err := findColumns(from, run)
	if err != nil {
		return err
	}
	w := csv.NewWriter(out)
	if err := w.Write(columns.header()); err != nil {
		return err
	}
	trialsByTarget := map[string]int{}
	var row []string
	err = from.Trials(run.ID, func(t store.Trial) error {
		trialsByTarget[t.Target]++
		row = columns.appendRow(row[:0], t, trialsByTarget[t.Target])
		return w.Write(row)
	})
	w.Flush()
	return cmp.Or(err, w.Error())
}

// csvColumns names the columns that differ from run to run.
type csvColumns struct{ objectives, params, metrics []string }

func findColumns(from *store.Store, run store.Run) (csvColumns, error) {
	params := map[string]core.Value{}
	metrics := core.Metrics{}
	err := from.Trials(run.ID, func(t store.Trial) error {
		maps.Copy(params, t.Point.Params)
		maps.Copy(metrics, t.Metrics)
		return nil
	})
	columns := csvColumns{params: slices.Sorted(maps.Keys(params)), metrics: slices.Sorted(maps.Keys(metrics))}
	for _, other := range run.Objective.Others {
		columns.objectives = append(columns.objectives, other.Expression)
	}
	return columns, err
}

func (c csvColumns) header() []string {
	row := strings.Fields("target trial objective failure message answer evaluator_seconds sequence parts")
	for _, expression := range c.objectives {
		row = append(row, "objective."+expression)
	}
	for _, name := range c.params {
		row = append(row, "param."+name)
	}
	for _, name := range c.metrics {
		row = append(row, "metric."+name)
	}
	return row
}

func describeParts(p core.Point) string {
	var parts []string
	for _, name := range slices.Sorted(maps.Keys(p.Parts)) {
		parts = append(parts, name+": "+strings.Join(p.Parts[name], " "))
	}
	return strings.Join(parts, " | ")
}

func (c csvColumns) appendRow(row []string, t store.Trial, number int) []string {
	failure := cmp.Or(t.Failure, &core.Failure{})
	row = append(row,
		cell.Text(t.Target),
		strconv.Itoa(number),
		cell.Exact(t.Objective),
		cell.Text(string(failure.Cause)),
		cell.Text(failure.Message),
		t.Answer,
		cell.Exact(float64(t.Took.Microseconds())/1e6),
		cell.Text(strings.Join(t.Point.Sequence, " ")),
		cell.Text(describeParts(t.Point)),
	)
	for i := range c.objectives {
		if t.Objectives != nil {
			row = append(row, cell.Exact(t.Objectives[i+1]))
		} else {
			row = append(row, "")
		}
	}
	for _, name := range c.params {
		if value, ok := t.Point.Params[name]; ok && (value.Name == "" || value.Kind == space.KindReal) {
			row = append(row, value.String())
		} else {
			row = append(row, cell.Text(value.Name))
		}
	}
	for _, name := range c.metrics {
		if value, ok := t.Metrics[name]; ok {
			row = append(row, cell.Exact(value))
		} else {
			row = append(row, "")
		}
	}
	return row
}
