package table

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"gonum.org/v1/gonum/stat"
)

// invalidities has the values of that field.
var invalidities = map[string]outcome{
	"correct":     worked,
	"compile":     failedToCompile,
	"runtime":     failedToRun,
	"timeout":     timedOut,
	"correctness": wrongOutput,
	"constraints": invalid,
}

// A t4Result is one element of a T4 file's results.
type t4Result struct {
	Configuration json.RawMessage
	Times         map[string]json.RawMessage
	Invalidity    string
	Correctness   json.RawMessage
	Measurements  []struct {
		Name  string
		Value json.RawMessage
	}
	Objectives []string
}

func (d *document) readT4Metadata() error {
	var metadata struct {
		TimeUnit string
		// Directions is attune's own, since T4 does not say whether more or less is better.
		Directions map[string]string
	}
	err := d.decoder.Decode(&metadata)
	d.timeUnit = metadata.TimeUnit
	d.directions = metadata.Directions
	return err
}

func (d *document) readT4Result() error {
	var given t4Result
	if err := d.decoder.Decode(&given); err != nil {
		return d.inNextConfiguration(err)
	}
	var fields map[string]json.RawMessage
	if err := json.Unmarshal(given.Configuration, &fields); err != nil || len(fields) == 0 {
		return d.inNextConfiguration(errors.New(`it needs a "configuration" with the value of each parameter`))
	}
	if d.columns == nil {
		d.setParams(keysInOrder(given.Configuration))
	}
	r, err := given.result()
	if err != nil {
		return d.inNextConfiguration(err)
	}
	if len(fields) > len(d.columns) {
		return d.inNextConfiguration(errors.New("it has more parameters than the first; give all the same ones"))
	}
	d.addObjectives(given.Objectives)
	return d.addConfiguration(fields, r)
}

func (d *document) inNextConfiguration(err error) error {
	if _, isSyntaxError := errors.AsType[*json.SyntaxError](err); isSyntaxError {
		return err
	}
	if wrongType, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		err = fmt.Errorf("%s may not be a JSON %s", strings.ToLower("its "+wrongType.Field+" value"), wrongType.Value)
	}
	return fmt.Errorf("configuration %d: %w", d.configurations+1, err)
}

// keysInOrder takes a valid object.
func keysInOrder(object json.RawMessage) []string {
	var keys []string
	decoder := json.NewDecoder(bytes.NewReader(object))
	_ = eachKey(decoder, func(key string) error {
		if !slices.Contains(keys, key) {
			keys = append(keys, key)
		}
		return decoder.Decode(&json.RawMessage{})
	})
	return keys
}

func (given t4Result) result() (result, error) {
	outcome, known := invalidities[strings.ToLower(given.Invalidity)]
	if !known {
		const valid = "correct, compile, runtime, timeout, correctness or constraints"
		return result{}, fmt.Errorf("its invalidity is %.40q; it must be %s", given.Invalidity, valid)
	}
	r := result{outcome: outcome}
	runtimes := numbers(given.Times["runtimes"])
	for _, m := range given.Measurements {
		repeats := numbers(m.Value)
		switch {
		case len(repeats) > 0:
			r.metrics = append(r.metrics, metric{m.Name, stat.Mean(repeats, nil), repeats})
		case m.Name == "time":
			r.addValue(m.Name, m.Value, runtimes)
		default:
			r.addValue(m.Name, m.Value, nil)
		}
	}
	if len(given.Measurements) == 0 && len(runtimes) > 0 {
		r.metrics = []metric{{"time", stat.Mean(runtimes, nil), runtimes}}
	}
	if correctness, ok := number(given.Correctness); ok && correctness == 0 && r.outcome == worked {
		r.outcome = wrongOutput
	}

	// The schema has the second name, and most files the first.
	r.buildSeconds = sumOf(given.Times, "compilation", "compilation_time")
	r.runSeconds = sumOf(given.Times, "benchmark")
	if given.Times["benchmark"] == nil {
		r.runSeconds = sumOf(given.Times, "runtimes")
	}
	r.runSeconds += sumOf(given.Times, "validation", "framework")
	return r, nil
}
