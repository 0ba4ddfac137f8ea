package problem

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"

	"github.com/attune/attune/core/space"
	"github.com/attune/attune/internal/textfile"
)

// A t1File is the part of a tuning problem, in the Auto-Tuning Association's format T1, that describes its space.
type t1File struct {
	ConfigurationSpace struct {
		TuningParameters []struct {
			Name string
			// Values is a Python list in a string, or else a list.
			Values json.RawMessage
		}
		Conditions []struct{ Expression string }
	}
}

// addT1 adds the parameters and conditions of a T1 file to a space. A parameter that the space has stays as it is.
func addT1(def *space.SpaceDef, path, dir string) error {
	if !filepath.IsAbs(path) {
		path = filepath.Join(dir, path)
	}
	t1, err := readT1(path)
	if err != nil {
		return err
	}
	own := slices.Clone(def.Params)
	for _, given := range t1.ConfigurationSpace.TuningParameters {
		if slices.ContainsFunc(own, func(p space.Param) bool { return p.Name == given.Name }) {
			continue
		}
		text := string(given.Values)
		_ = json.Unmarshal(given.Values, &text) // If it is no string, it is the list itself.
		values, err := pythonValues(text)
		if err != nil {
			return fmt.Errorf("the values of %s, %.80s, cannot be read (%w); write them out, as in [1, 2, 4]",
				given.Name, text, err)
		}
		def.Params = append(def.Params, space.Param{Name: given.Name, Values: values})
	}
	for i, condition := range t1.ConfigurationSpace.Conditions {
		constraint, err := fromPython(condition.Expression, slices.ContainsFunc(def.Params, hasNegatives))
		if err != nil {
			return fmt.Errorf("condition %d cannot be read: %w", i+1, err)
		}
		def.Constraints = append(def.Constraints, constraint)
	}
	return nil
}

func readT1(path string) (*t1File, error) {
	file, err := textfile.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	text, err := io.ReadAll(io.LimitReader(file, maxFileSize+1))
	if err != nil {
		return nil, err
	}
	if len(text) > maxFileSize {
		return nil, errors.New("is larger than the limit of 1 MiB for a T1 file")
	}
	t1 := &t1File{}
	if err := json.Unmarshal(text, t1); err != nil {
		return nil, fmt.Errorf("is no T1 file: %w", err)
	}
	if len(t1.ConfigurationSpace.TuningParameters) == 0 {
		return nil, errors.New(`is no T1 file: it has no "TuningParameters" in a "ConfigurationSpace"`)
	}
	return t1, nil
}

func hasNegatives(p space.Param) bool {
	isNegative := func(v space.Value) bool { return v.Number() < 0 }
	return p.Range != nil && p.Range.Min < 0 || slices.ContainsFunc(p.Values, isNegative)
}
