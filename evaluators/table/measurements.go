package table

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/attune/attune/core"
)

// measurements are the content of a table. Each list of results has an entry for each row.
type measurements struct {
	columns []*column
	rows    rows

	outcomes []outcome
	// metricNames are in the order in which they first appear. A row that lacks a metric has NaN.
	metricNames []string
	metrics     map[string][]float64
	// The lists of repeats, and those of times, end at the last row that has any.
	repeats                  map[string][][]float64
	buildSeconds, runSeconds []float64

	fingerprint core.Hash
	// summary tells people what kind of file it is, if that is no CSV.
	summary string
}

// An outcome says whether a row's trial worked, and why not.
type outcome uint8

const (
	worked outcome = iota
	emptyMetric
	failedToCompile
	failedToRun
	timedOut
	wrongOutput
	// invalid is that of a configuration which breaks a constraint, and so is no part of the space.
	invalid
)

// failures has the cause of each outcome but the first, and a message that takes a row's line and the file.
var failures = map[outcome]core.Failure{
	emptyMetric:     {Cause: core.CauseRun, Message: "line %d of %s has an empty metric"},
	failedToCompile: {Cause: core.CauseBuild, Message: "configuration %d of %s failed to compile"},
	failedToRun:     {Cause: core.CauseRun, Message: "configuration %d of %s failed to run"},
	timedOut:        {Cause: core.CauseTimeout, Message: "configuration %d of %s timed out"},
	wrongOutput:     {Cause: core.CauseOutput, Message: "configuration %d of %s gave a wrong result"},
}

// A result is what a file says of one trial.
type result struct {
	outcome                  outcome
	metrics                  []metric
	buildSeconds, runSeconds float64
}

// A metric has a value, and perhaps the single measurements behind it.
type metric struct {
	name    string
	value   float64
	repeats []float64
}

// fitRepeats gives each metric's repeats its value as their mean, and reports whether any had another. Some published
// caches timed the two apart, and a strategy would then search one function and be judged by another.
func (r result) fitRepeats() (changed bool) {
	const roundingError = 1e-3
	for _, m := range r.metrics {
		mean := stat.Mean(m.repeats, nil)
		if len(m.repeats) < 2 || math.Abs(mean-m.value) <= roundingError*math.Abs(m.value) {
			continue
		}
		changed = true
		if mean*m.value > 0 {
			floats.Scale(m.value/mean, m.repeats)
		} else {
			floats.AddConst(m.value-mean, m.repeats)
		}
	}
	return changed
}

// find returns the number of a point's row.
func (m *measurements) find(p core.Point) (int, bool) {
	at := make([]int32, len(m.columns))
	for k, c := range m.columns {
		index, ok := c.find(p.Params[c.Name])
		if !ok {
			return 0, false
		}
		at[k] = index
	}
	return m.rows.find(at)
}

// add takes a trial. One whose parameters an earlier one had is a repeat of that.
func (m *measurements) add(line int, at []int32, r result) {
	if row, repeated := m.rows.find(at); repeated {
		m.addRepeat(row, line, r)
		return
	}
	row := m.rows.len()
	m.rows.add(line, at)
	m.outcomes = append(m.outcomes, r.outcome)
	for _, one := range r.metrics {
		m.addMetricName(one.name, row)
	}
	for _, name := range m.metricNames {
		m.metrics[name] = append(m.metrics[name], math.NaN())
	}
	for _, one := range r.metrics {
		m.metrics[one.name][row] = one.value
		if len(one.repeats) > 1 {
			m.setRepeats(one.name, row, one.repeats)
		}
	}
	if r.buildSeconds+r.runSeconds > 0 {
		m.buildSeconds = append(padded(m.buildSeconds, row), r.buildSeconds)
		m.runSeconds = append(padded(m.runSeconds, row), r.runSeconds)
	}
}

// addMetricName gives a new metric its list, which so many rows lack.
func (m *measurements) addMetricName(name string, rows int) {
	if _, known := m.metrics[name]; known {
		return
	}
	if m.metrics == nil {
		m.metrics = map[string][]float64{}
	}
	m.metricNames = append(m.metricNames, name)
	m.metrics[name] = slices.Repeat([]float64{math.NaN()}, rows)
}

// addRepeat makes each metric the mean of all its repeats. A point fails if any of its trials did.
func (m *measurements) addRepeat(row, line int, r result) {
	if m.outcomes[row] != worked {
		return
	}
	if r.outcome != worked {
		m.outcomes[row] = r.outcome
		m.rows.lines[row] = int32(line)
		return
	}
	for _, one := range r.metrics {
		values := m.metrics[one.name]
		if values == nil || math.IsNaN(values[row]) {
			continue
		}
		all := entry(m.repeats[one.name], row)
		if all == nil {
			all = []float64{values[row]}
		}
		if len(one.repeats) == 0 {
			one.repeats = []float64{one.value}
		}
		all = append(all, one.repeats...)
		m.setRepeats(one.name, row, all)
		values[row] = stat.Mean(all, nil)
	}
}

func (m *measurements) setRepeats(name string, row int, repeats []float64) {
	if m.repeats == nil {
		m.repeats = map[string][][]float64{}
	}
	m.repeats[name] = padded(m.repeats[name], row+1)
	m.repeats[name][row] = repeats
}

// metricsOf leaves out those that a row lacks.
func (m *measurements) metricsOf(row int) core.Metrics {
	metrics := core.Metrics{}
	for name, values := range m.metrics {
		if !math.IsNaN(values[row]) {
			metrics[name] = values[row]
		}
	}
	return metrics
}

// recording returns that of some rows.
func (m *measurements) recording(rows []int32) *core.Recording {
	r := &core.Recording{Metrics: map[string][]float64{}, Repeats: map[string][][]float64{}}
	for name, values := range m.metrics {
		r.Metrics[name] = entries(values, rows)
		for i, row := range rows {
			if m.outcomes[row] != worked {
				r.Metrics[name][i] = math.NaN()
			}
		}
	}
	for name, repeats := range m.repeats {
		r.Repeats[name] = entries(repeats, rows)
	}
	if m.runSeconds != nil {
		r.BuildSeconds = entries(m.buildSeconds, rows)
		r.RunSeconds = entries(m.runSeconds, rows)
	}
	return r
}

// padded returns a list of at least some length.
func padded[T any](list []T, length int) []T {
	return append(list, make([]T, max(0, length-len(list)))...)
}

// entry returns the zero value for a row past the end of a list.
func entry[T any](list []T, row int) (value T) {
	if row < len(list) {
		return list[row]
	}
	return value
}

func entries[T any](list []T, rows []int32) []T {
	chosen := make([]T, len(rows))
	for i, row := range rows {
		chosen[i] = entry(list, int(row))
	}
	return chosen
}
