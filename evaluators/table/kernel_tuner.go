package table

import (
	"encoding/json"
	"maps"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/gonum/floats"
)

// errorNames are what Kernel Tuner writes in place of a result: as the objective's value or, in later
// versions, as that of "__error__".
var errorNames = map[string]outcome{
	`"InvalidConfig"`:           invalid,
	`"CompilationFailedConfig"`: failedToCompile,
	`"RuntimeFailedConfig"`:     failedToRun,
	`"ErrorConfig"`:             failedToRun,
}

// isErrorNumber reports whether a number is one that early versions wrote for any failure.
func isErrorNumber(x float64) bool { return x == 1e20 || math.Abs(x) == math.MaxFloat64 }

// bookkeeping names the fields of an entry that say how long the tuning took, and are no metrics.
var bookkeeping = []string{"compile_time", "benchmark_time", "verification_time", "framework_time", "strategy_time"}

// readCacheObjective takes one name, or a list of them.
func (d *document) readCacheObjective() error {
	var objective any
	if err := d.decoder.Decode(&objective); err != nil {
		return err
	}
	list, isList := objective.([]any)
	if !isList {
		list = []any{objective}
	}
	for _, element := range list {
		name, _ := element.(string)
		d.addObjectives([]string{name})
	}
	return nil
}

// readCacheEntry reads one configuration, in which parameters, metrics and times stand side by side.
func (d *document) readCacheEntry() error {
	var fields map[string]json.RawMessage
	if err := d.decoder.Decode(&fields); err != nil {
		return d.inNextConfiguration(err)
	}
	if d.columns == nil {
		d.wasCacheSkipped = true
		return nil
	}
	var r result
	for _, name := range slices.Sorted(maps.Keys(fields)) {
		isParam := func(c *column) bool { return c.Name == name }
		if slices.ContainsFunc(d.columns, isParam) || slices.Contains(bookkeeping, name) {
			continue
		}
		// The repeats of "time" are "times", and those of "score" are "scores".
		r.addValue(name, fields[name], numbers(fields[name+"s"]))
	}
	r.buildSeconds = sumOf(fields, "compile_time")
	r.runSeconds = sumOf(fields, "benchmark_time")
	if fields["benchmark_time"] == nil {
		r.runSeconds = sumOf(fields, "times")
	}
	r.runSeconds += sumOf(fields, "verification_time", "framework_time")
	return d.addConfiguration(fields, r)
}

// addValue takes a field that is a metric, the mark of a failure, or neither.
func (r *result) addValue(name string, text json.RawMessage, repeats []float64) {
	x, isNumber := number(text)
	switch {
	case r.outcome == worked && errorNames[string(text)] != worked:
		r.outcome = errorNames[string(text)]
	case r.outcome == worked && isErrorNumber(x):
		r.outcome = failedToRun
	case isNumber && !strings.HasPrefix(name, "__"):
		r.metrics = append(r.metrics, metric{name, x, repeats})
	}
}

// sumOf adds up fields that each hold a time, a list of times, or nothing.
func sumOf(fields map[string]json.RawMessage, names ...string) float64 {
	sum := 0.0
	for _, name := range names {
		x, _ := number(fields[name])
		sum += max(0, x+floats.Sum(numbers(fields[name])))
	}
	return sum
}
