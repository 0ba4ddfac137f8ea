// Package table is the evaluator that replays measurements from a CSV file.
// Each row is a point, so a search on it costs nothing and its optimum is known.
package table

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/hashicorp/go-hclog"

	"github.com/attune/attune/core"
	"github.com/attune/attune/internal/paths"
)

type settings struct {
	File    string   `json:"file"`
	Metrics []string `json:"metrics"`
	Ignore  []string `json:"ignore"`
	Decimal string   `json:"decimal"`
}

type evaluator struct {
	settings
	setup core.Setup
	*measurements
}

func wrong(key, format string, args ...any) error {
	return &core.SettingError{Key: "evaluator." + key, Message: fmt.Sprintf(format, args...)}
}

// Open reads the table.
func Open(_ context.Context, setup core.Setup, _ hclog.Logger) (core.Evaluator, error) {
	e := &evaluator{setup: setup}
	switch err := setup.Decode(&e.settings); {
	case err != nil:
		return nil, err
	case e.File == "":
		return nil, wrong("file", `is needed, as in: file = "times.csv"`)
	case len(e.Metrics) == 0:
		return nil, wrong("metrics", `must name the columns that were measured, as in: metrics = ["time_ms"]`)
	case !slices.Contains([]string{"", ".", ","}, e.Decimal):
		return nil, wrong("decimal", `must be "." or ","`)
	}
	text, err := readText(paths.Within(setup.Dir, e.File))
	if err == nil {
		e.measurements, err = e.parse(text)
	}
	if _, located := errors.AsType[*core.SettingError](err); err != nil && !located {
		err = wrong("file", "%s: %v", e.File, err)
	}
	return e, err
}

func (e *evaluator) Describe(context.Context) (*core.Description, error) {
	space, err := e.space()
	return &core.Description{
		Metrics: e.Metrics, Free: true, Files: []string{e.File},
		Targets: []core.Target{{Name: filepath.Base(e.File), Space: space, Fingerprint: e.fingerprint}},
	}, err
}

// space is the table's, with what the problem says of its columns: their order,
// their levels, and which of their values to keep.
func (e *evaluator) space() (core.SpaceDef, error) {
	space := e.setup.Space
	space.Params = slices.Clone(space.Params)
	var names []string
	for _, c := range e.columns {
		names = append(names, c.Name)
		if !slices.ContainsFunc(space.Params, func(p core.Param) bool { return p.Name == c.Name }) {
			space.Params = append(space.Params, core.Param{Name: c.Name})
		}
	}
	space.Rows = make([][]int, len(e.rows))
	for k := range space.Params {
		param := &space.Params[k]
		c := slices.Index(names, param.Name)
		if c < 0 {
			return space, &core.SettingError{Key: "param." + param.Name, Message: "is not a column of " + e.File + core.Suggest(param.Name, names)}
		}
		kept := core.Param{Name: param.Name, Level: param.Level}
		indices := make([]int, len(e.columns[c].Values))
		for i, value := range e.columns[c].Values {
			if indices[i] = -1; param.Values == nil && param.Range == nil || param.Index(value) >= 0 {
				indices[i], kept.Values = len(kept.Values), append(kept.Values, value)
			}
		}
		for r, row := range e.rows {
			space.Rows[r] = append(space.Rows[r], indices[row.at[c]])
		}
		*param = kept
	}
	if space.Rows = slices.DeleteFunc(space.Rows, func(row []int) bool { return slices.Contains(row, -1) }); len(space.Rows) == 0 {
		return space, &core.SettingError{Key: "param", Message: "no row of " + e.File + " has only the values given here; widen them"}
	}
	return space, nil
}

func (e *evaluator) Build(_ context.Context, request core.Request) (*core.Build, error) {
	row, ok := e.find(request.Point)
	if !ok {
		return nil, fmt.Errorf("%s has no row for %v; has it changed since the run began?", e.File, request.Point.Params)
	}
	if row.metrics == nil {
		return nil, &core.Failure{Cause: core.CauseRun, Message: fmt.Sprintf("line %d of %s has an empty metric", row.line, e.File)}
	}
	metrics := core.Metrics{}
	for i, name := range e.Metrics {
		metrics[name] = row.metrics[i]
	}
	return &core.Build{Metrics: metrics}, nil
}

// Measure has nothing to add to Build.
func (*evaluator) Measure(context.Context, core.Request) (core.Metrics, error) { return nil, nil }
