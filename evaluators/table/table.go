// Package table is the evaluator that replays measurements: from a CSV file, a Kernel Tuner cache or T4 results.
// Each row is a point, so a search on it costs nothing and its optimum is known.
package table

import (
	"context"
	"fmt"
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
	File      string   `json:"file" doc:"A CSV file, a Kernel Tuner cache or T4 results, which may be gzipped. The other keys are for CSV."`
	Metrics   []string `json:"metrics" doc:"The columns that were measured."`
	Ignore    []string `json:"ignore" doc:"Columns to leave out. Every other is a parameter."`
	Decimal   string   `json:"decimal" doc:"The decimal mark, where the numbers leave it in doubt."`
	Repeats   bool     `json:"repeats" doc:"Whether rows with equal parameters are repeated measurements."`
	BuildTime string   `json:"build_time" doc:"The column with the time that each trial took to build."`
	RunTime   string   `json:"run_time" doc:"The column with the time that each trial took to measure."`
	TimeUnit  string   `json:"time_unit" doc:"The unit of those two: s, ms, us or ns."`
}

func (s settings) hasTimes() bool { return s.BuildTime != "" || s.RunTime != "" }

// secondsPerUnit has the names of units in settings and in T4 files, with a slip that published ones have.
var secondsPerUnit = map[string]float64{
	"s": 1, "seconds": 1,
	"ms": 1e-3, "milliseconds": 1e-3, "miliseconds": 1e-3,
	"us": 1e-6, "microseconds": 1e-6,
	"ns": 1e-9, "nanoseconds": 1e-9,
}

func (s settings) checkForCSV() error {
	switch {
	case len(s.Metrics) == 0:
		return setting.Errorf("metrics", `must name the columns that were measured, as in: metrics = ["time_ms"]`)
	case !slices.Contains([]string{"", ".", ","}, s.Decimal):
		return setting.Errorf("decimal", `must be "." or ","`)
	case s.hasTimes() && secondsPerUnit[s.TimeUnit] == 0:
		return setting.Errorf("time_unit", `must give the unit of build_time and run_time: "s", "ms", "us" or "ns"`)
	}
	return nil
}

func (s settings) checkForJSON() error {
	if len(s.Ignore) > 0 || s.Decimal != "" || s.hasTimes() {
		return setting.Errorf("file", "%s says itself what its fields are; "+
			"remove ignore, decimal, build_time and run_time, which are for CSV", s.File)
	}
	return nil
}

type evaluator struct {
	settings
	setup core.Setup
	// measurements is nil for a T1 file, which has only a space.
	*measurements
}

// Open reads the table.
func Open(_ context.Context, setup core.Setup, _ hclog.Logger) (core.Evaluator, error) {
	e := &evaluator{setup: setup}
	if err := setup.Decode(&e.settings); err != nil {
		return nil, err
	}
	if e.File == "" {
		return nil, setting.Errorf("file", `is needed, as in: file = "times.csv"`)
	}
	if setup.Memory > 0 {
		// Left alone, Go lets garbage grow as large as the table before it collects any.
		debug.SetMemoryLimit(setup.Memory / 2)
	}
	var err error
	e.measurements, err = e.read(paths.Within(setup.Dir, e.File))
	if err == nil && e.measurements == nil && len(setup.Space.Params) == 0 {
		return nil, e.noMeasurements()
	}
	if _, located := usage.AsKeyError(err); err != nil && !located {
		err = setting.Errorf("file", "%s: %v", e.File, err)
	}
	return e, err
}

func (e *evaluator) noMeasurements() error {
	return setting.Errorf("file", "%s describes a space, and has no measurements. To replay some, name a Kernel Tuner "+
		"cache or T4 results, and add: -- space=%[1]s. To tune a command of your own, set from = %[1]q in [space]", e.File)
}

func (e *evaluator) Describe(context.Context) (*core.Description, error) {
	target := core.Target{Name: filepath.Base(e.File), Space: e.setup.Space}
	description := &core.Description{Free: true, Files: []string{e.File}}
	if e.measurements == nil {
		description.MoreMetrics = true
		description.Targets = []core.Target{target}
		return description, nil
	}
	space, kept, err := e.space()
	if err != nil {
		return nil, err
	}
	target.Space = space
	target.Fingerprint = e.fingerprint
	target.Recording = e.recording(kept)
	description.Targets = []core.Target{target}
	description.Metrics = e.metricNames
	description.Tools = e.summary
	return description, nil
}

func (e *evaluator) Build(_ context.Context, request core.Request) (*core.Build, error) {
	if e.measurements == nil {
		return nil, e.noMeasurements()
	}
	row, ok := e.find(request.Point)
	if !ok {
		return nil, fmt.Errorf("%s has no row for %v; has it changed since the run began?", e.File, request.Point.Params)
	}
	if failure, failed := failures[e.outcomes[row]]; failed {
		failure.Message = fmt.Sprintf(failure.Message, e.rows.lines[row], e.File)
		return nil, &failure
	}
	return &core.Build{Metrics: e.metricsOf(row)}, nil
}

// Measure has nothing to add to Build.
func (*evaluator) Measure(context.Context, core.Request) (core.Metrics, error) { return nil, nil }
