// Package table is the evaluator that replays measurements from a CSV file.
// Each row is a point, so a search on it costs nothing and its optimum is known.
package table

import (
	"context"
	"fmt"
	"math"
	"path/filepath"
	"runtime/debug"
	"slices"

	"github.com/hashicorp/go-hclog"

	"github.com/attune/attune/core"
	"github.com/attune/attune/core/usage"
	"github.com/attune/attune/evaluators/internal/setting"
	"github.com/attune/attune/internal/paths"
)

// settings are the keys of [evaluator].
type settings struct {
	File    string   `json:"file" doc:"A CSV file, which may be gzipped."`
	Metrics []string `json:"metrics" doc:"The columns that were measured."`
	Ignore  []string `json:"ignore" doc:"Columns to leave out. Every other is a parameter."`
	Decimal string   `json:"decimal" doc:"The decimal mark, where the numbers leave it in doubt."`
}

type evaluator struct {
	settings
	setup core.Setup
	*measurements
}

// Open reads the table.
func Open(_ context.Context, setup core.Setup, _ hclog.Logger) (core.Evaluator, error) {
	e := &evaluator{setup: setup}
	if err := setup.Decode(&e.settings); err != nil {
		return nil, err
	}
	switch {
	case e.File == "":
		return nil, setting.Errorf("file", `is needed, as in: file = "times.csv"`)
	case len(e.Metrics) == 0:
		return nil, setting.Errorf("metrics", `must name the columns that were measured, as in: metrics = ["time_ms"]`)
	case !slices.Contains([]string{"", ".", ","}, e.Decimal):
		return nil, setting.Errorf("decimal", `must be "." or ","`)
	}
	if setup.Memory > 0 {
		// Left alone, Go lets garbage grow as large as the table before it collects any.
		debug.SetMemoryLimit(setup.Memory / 2)
	}
	text, err := readText(paths.Within(setup.Dir, e.File))
	if err == nil {
		e.measurements, err = e.parse(text)
	}
	if _, located := usage.AsKeyError(err); err != nil && !located {
		err = setting.Errorf("file", "%s: %v", e.File, err)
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

func (e *evaluator) Build(_ context.Context, request core.Request) (*core.Build, error) {
	row, ok := e.find(request.Point)
	if !ok {
		return nil, fmt.Errorf("%s has no row for %v; has it changed since the run began?", e.File, request.Point.Params)
	}
	numbers := e.rows.metricsOf(row)
	if slices.ContainsFunc(numbers, math.IsNaN) {
		message := fmt.Sprintf("line %d of %s has an empty metric", e.rows.lines[row], e.File)
		return nil, &core.Failure{Cause: core.CauseRun, Message: message}
	}
	metrics := core.Metrics{}
	for i, name := range e.Metrics {
		metrics[name] = numbers[i]
	}
	return &core.Build{Metrics: metrics}, nil
}

// Measure has nothing to add to Build.
func (*evaluator) Measure(context.Context, core.Request) (core.Metrics, error) { return nil, nil }
